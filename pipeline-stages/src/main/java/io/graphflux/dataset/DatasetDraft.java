package io.graphflux.dataset;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.files.NpyStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.representer.StandardRepresenter;

/**
 * Writes a data set's folder from streams, however large: write each {@link #array}, say what it
 * holds, and {@link #publish}. The folder becomes a data set whole or not at all, also if the
 * process is killed. The caller closes the draft. Not thread-safe.
 */
public final class DatasetDraft implements AutoCloseable {
  /** Larger features are listed as staying on disk. */
  private static final long MOST_BYTES_IN_MEMORY = 8L << 30;

  /** Puts all of an array's values, in C order. */
  @FunctionalInterface
  public interface Body {
    void write(NpyStream out) throws IOException;
  }

  /** The sets of one task. */
  public final class Sets {
    private final boolean graphLevel;
    private final Map<String, Object> keys;
    private final Map<Integer, Map<String, List<Object>>> splits = new TreeMap<>();

    private Sets(boolean graphLevel, Map<String, Object> keys) {
      this.graphLevel = graphLevel;
      this.keys = keys;
    }

    /** Adds a column to one type's items in the training (0), validation (1) or test (2) set. */
    public void add(int split, String type, String column, String array) {
      splits
          .computeIfAbsent(Objects.checkIndex(split, 3), _ -> new LinkedHashMap<>())
          .computeIfAbsent(type, _ -> new ArrayList<>())
          .add(entry(array, "name", column));
    }

    private Map<String, Object> describe() {
      Map<String, Object> entry = new LinkedHashMap<>(keys);
      splits.forEach(
          (split, types) -> entry.put(Metadata.SPLITS.get(split), byType(types, "data")));
      return entry;
    }
  }

  private final FolderDraft folder;
  private final Map<String, DataType> arrays = new HashMap<>();
  private final Map<String, Integer> nodes = new TreeMap<>();
  private final Map<String, Object> ids = new TreeMap<>();
  private final Map<String, Object> edges = new TreeMap<>();
  private final Map<FeatureKey, Map<String, Object>> features = new LinkedHashMap<>();
  private final Map<FeatureKey, Map<String, Object>> attributes = new LinkedHashMap<>();
  private final List<Sets> tasks = new ArrayList<>();
  private final Map<String, Object> stream = new LinkedHashMap<>();
  private String name;

  private DatasetDraft(FolderDraft folder) {
    this.folder = folder;
    this.name = folder.name();
  }

  /** Starts a data set for a new or empty folder. */
  public static DatasetDraft in(Path folder) throws IOException {
    return new DatasetDraft(FolderDraft.open(folder, false, List.of()));
  }

  /** Starts one that may replace a data set, unless that would delete one of the {@code inputs}. */
  public static DatasetDraft replacing(Path folder, List<Path> inputs) throws IOException {
    return new DatasetDraft(FolderDraft.open(folder, true, inputs));
  }

  /**
   * Starts one that may replace only a data set at the {@link #position} {@code earlier}, which it
   * continues; or none, if that is null.
   */
  public static DatasetDraft following(Path folder, @Nullable StreamPosition earlier)
      throws IOException {
    if (!Files.exists(folder.resolve(Metadata.FILE))) {
      return in(folder);
    }
    Optional<StreamPosition> found = Metadata.read(folder).position();
    if (found.isEmpty()) {
      throw Checks.refuse(
          "%s is a data set that no live graph saved, and is not replaced; choose a new folder",
          folder);
    }
    if (!found.get().equals(earlier)) {
      throw Checks.refuse(
          "%s holds %d updates that another live graph saved, and is not replaced; start from it, or choose a new folder",
          folder, found.get().updates());
    }
    return replacing(folder, List.of());
  }

  /** The data set's name, which is otherwise its folder's. */
  public void name(String value) {
    name = value;
  }

  /** A folder on the same disk for files that are only needed meanwhile. */
  public Path scratch() {
    return folder.scratch();
  }

  /** Writes an array, and gives its name, which starts with a word for its {@code kind}. */
  public String array(String kind, DataType type, long[] shape, Body body) throws IOException {
    String array = folder.array(kind, type, shape, body);
    arrays.put(array, type);
    return array;
  }

  /** The same for a feature's rows. One column has one axis if it may be a {@code vector}. */
  public String array(String kind, Feature values, boolean vector) throws IOException {
    long[] shape =
        vector && values.columns() == 1
            ? new long[] {values.rows()}
            : new long[] {values.rows(), values.columns()};
    Body body = out -> FeatureRows.scan(values, (_, rows) -> out.write(rows.segment()));
    return array(kind, values.dataType(), shape, body);
  }

  public void nodes(String type, int count) {
    addOnce(nodes, type, count);
  }

  /** Your own ids for a type's nodes, as one int64 a node. */
  public void nodeIds(String type, String numbers) {
    addOnce(ids, type, mapping("type", type, "numbers", own(numbers)));
  }

  /** The same as UTF-8 bytes end to end, with one int64 a node that says where its id ends. */
  public void nodeIds(String type, String ends, String text) {
    addOnce(ids, type, mapping("type", type, "ends", own(ends), "text", own(text)));
  }

  /** Edges as integers of the shape (2, E), sources first. */
  public void edges(String type, String array) {
    addOnce(edges, type, entry(array, "type", type));
  }

  /** A row for each node or edge. The names of its {@code columns} may be left empty. */
  public void feature(FeatureKey key, String array, List<String> columns) throws IOException {
    Map<String, Object> entry = table(key, array);
    entry.putAll(mapping("column_names", NameLists.store(columns, folder)));
    addOnce(features, key, entry);
  }

  /** The same for a value that samplers read, such as a weight or a time. */
  public void attribute(FeatureKey key, String array) {
    addOnce(attributes, key, table(key, array));
  }

  /** GraphBolt refuses an attribute that some type lacks, so this lists such as features. */
  public void demotePartialAttributes() {
    for (FeatureKey key : List.copyOf(attributes.keySet())) {
      long types = (key.domain() == FeatureKey.Domain.NODE ? nodes : edges).size();
      if (attributes.keySet().stream()
              .filter(other -> other.domain() == key.domain() && other.name().equals(key.name()))
              .count()
          < types) {
        addOnce(features, key, requireNonNull(attributes.remove(key)));
      }
    }
  }

  public Sets task(TaskSpec spec) throws IOException {
    Map<String, Object> keys =
        mapping("name", spec.name(), "num_classes", spec.classCount() > 0 ? spec.classCount() : "");
    keys.putAll(mapping("multilabel", spec.multilabel(), "regression", spec.regression()));
    keys.putAll(mapping("class_names", NameLists.store(spec.classNames(), folder)));
    keys.putAll(mapping("metric", spec.metric()));
    tasks.add(new Sets(spec.graphLevel(), keys));
    return tasks.getLast();
  }

  /** Copies the tasks of a data set whose nodes have the same numbers here. */
  public void tasksOf(Dataset data) throws IOException {
    new FolderWriter(this).tasks(data.contents);
  }

  /** Records how much of a stream the data set reflects. */
  public void position(StreamPosition position) {
    addOnce(stream, StreamPosition.KEY, position.describe());
  }

  /**
   * Checks all that opening would, and puts the data set in its place. Gives the names of a
   * replaced data set's files that stay, because they may have been changed by hand.
   */
  public List<String> publish() throws IOException {
    Map<String, Object> graph =
        mapping("nodes", byType(nodes, "num"), "edges", List.copyOf(edges.values()));
    graph.putAll(mapping("feature_data", List.copyOf(attributes.values())));
    Map<String, Object> metadata =
        mapping(
            "dataset_name", name, "graph", graph, "feature_data", List.copyOf(features.values()));
    metadata.putAll(mapping("tasks", tasks(false)));
    metadata.putAll(section(IdTable.KEY, IdTable.VERSION, "types", List.copyOf(ids.values())));
    metadata.putAll(
        section(Metadata.GRAPH_TASKS, Metadata.GRAPH_TASKS_VERSION, "tasks", tasks(true)));
    metadata.putAll(stream);
    Files.writeString(
        folder.folder().resolve(Metadata.FILE), yaml(metadata), StandardOpenOption.CREATE_NEW);
    return folder.publish();
  }

  /** Deletes all that was not published. */
  @Override
  public void close() {
    folder.close();
  }

  private List<?> tasks(boolean graphLevel) {
    return tasks.stream()
        .filter(task -> task.graphLevel == graphLevel)
        .map(Sets::describe)
        .toList();
  }

  private Map<String, Object> table(FeatureKey key, String array) {
    Map<String, Object> entry =
        entry(array, "domain", key.domain().toString(), "type", key.type(), "name", key.name());
    if (folder.folder().resolve(array).toFile().length() > MOST_BYTES_IN_MEMORY) {
      entry.put("in_memory", false);
    }
    return entry;
  }

  private Map<String, Object> entry(String array, Object... keysAndValues) {
    Map<String, Object> entry = mapping(keysAndValues);
    entry.putAll(mapping("format", "numpy", "path", own(array)));
    entry.putAll(mapping("dtype", arrays.get(array) == DataType.BFLOAT16 ? "bfloat16" : ""));
    return entry;
  }

  private String own(String array) {
    Checks.requireKnown("array in this draft called", array, arrays.keySet());
    return array;
  }

  static <K, V> void addOnce(Map<K, V> entries, K key, V value) {
    if (entries.putIfAbsent(key, value) != null) {
      throw Checks.refuse("Dataset: \"%s\" was added twice; add it once", key);
    }
  }

  /** A section of our own, with its version; nothing if it would be empty. */
  private static Map<String, Object> section(String key, int version, String list, List<?> items) {
    return items.isEmpty() ? Map.of() : Map.of(key, mapping("version", version, list, items));
  }

  private static List<?> byType(Map<String, ?> values, String key) {
    return values.entrySet().stream()
        .map(type -> mapping("type", type.getKey(), key, type.getValue()))
        .toList();
  }

  /** Keys and values in turn, leaving out false, and empty texts and lists. */
  static Map<String, Object> mapping(Object... keysAndValues) {
    Map<String, Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      Object value = keysAndValues[i + 1];
      if (!List.of("", false, List.of()).contains(value)) {
        entries.put((String) keysAndValues[i], value);
      }
    }
    return entries;
  }

  /**
   * Python reads YAML 1.1, where a bare {@code on} or {@code 1_0} is not text, so such are quoted.
   */
  private static String yaml(Map<String, Object> metadata) {
    DumpSettings settings = DumpSettings.builder().setDefaultFlowStyle(FlowStyle.BLOCK).build();
    StandardRepresenter quoting =
        new StandardRepresenter(settings) {
          {
            representers.put(
                String.class, text -> representScalar(Tag.STR, (String) text, style(text)));
          }
        };
    return new Dump(settings, quoting).dumpToString(metadata);
  }

  private static ScalarStyle style(Object text) {
    String bare = "(?i)(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\\w.-]*";
    return text.toString().matches(bare) ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED;
  }
}
