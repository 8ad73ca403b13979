package io.graphflux.internal.folder;

import io.graphflux.features.FeatureKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.representer.StandardRepresenter;

/**
 * Collects what a draft's metadata.yaml will list, and writes it. Paths are names of its arrays.
 */
public final class Listing {
  /** Larger features are listed as staying on disk. */
  private static final long MOST_BYTES_IN_MEMORY = 8L << 30;

  /** A task's keys, and the columns of its sets by part and type. */
  public record Task(Map<String, Object> keys, Map<Integer, Map<String, List<Object>>> sets) {
    public void add(int part, String type, String column, String path) {
      sets.computeIfAbsent(part, _ -> new LinkedHashMap<>())
          .computeIfAbsent(type, _ -> new ArrayList<>())
          .add(mapping("name", column, "format", "numpy", "path", path));
    }

    private Map<String, Object> describe() {
      Map<String, Object> entry = new LinkedHashMap<>(keys);
      sets.forEach((part, types) -> entry.put(Metadata.SPLITS.get(part), byType(types, "data")));
      return entry;
    }
  }

  private final FolderDraft draft;
  private final Map<String, Integer> nodes = new TreeMap<>();
  private final Map<String, IdTable.Entry> ids = new TreeMap<>();
  private final Map<String, Object> edges = new TreeMap<>();
  private final Map<FeatureKey, Map<String, Object>> features = new LinkedHashMap<>();
  private final Map<FeatureKey, Map<String, Object>> attributes = new LinkedHashMap<>();
  private final List<Task> tasks = new ArrayList<>();

  public Listing(FolderDraft draft) {
    this.draft = draft;
  }

  public Map<String, Integer> nodeCounts() {
    return Collections.unmodifiableMap(nodes);
  }

  public void nodes(String type, int count) {
    nodes.put(type, count);
  }

  public void ids(String type, IdTable.Entry files) {
    ids.put(type, files);
  }

  public void edges(String type, String path) {
    edges.put(type, mapping("type", type, "format", "numpy", "path", path));
  }

  /** Gives the entry, for further keys. The names of its {@code columns} may be unknown. */
  public Map<String, Object> feature(FeatureKey key, String path, List<String> columns)
      throws IOException {
    Map<String, Object> entry = entry(key, path);
    entry.putAll(mapping("column_names", NameLists.store(columns, draft)));
    features.put(key, entry);
    return entry;
  }

  /** The same for a value that samplers read, such as a weight or a time. */
  public Map<String, Object> attribute(FeatureKey key, String path) {
    return attributes.computeIfAbsent(key, _ -> entry(key, path));
  }

  /** GraphBolt refuses an attribute that some type lacks, so this lists such as features. */
  public void demotePartialAttributes() {
    for (FeatureKey key : List.copyOf(attributes.keySet())) {
      long types = (key.domain() == FeatureKey.Domain.NODE ? nodes : edges).size();
      if (attributes.keySet().stream()
              .filter(other -> other.domain() == key.domain() && other.name().equals(key.name()))
              .count()
          < types) {
        features.put(key, attributes.remove(key));
      }
    }
  }

  /** Without classes, a task's labels are quantities unless it is about links. */
  public Task task(
      String name, int classCount, List<String> classNames, boolean multilabel, boolean link)
      throws IOException {
    Map<String, Object> keys =
        mapping("name", name, "num_classes", classCount > 0 ? classCount : "");
    keys.putAll(mapping("multilabel", multilabel, "regression", classCount == 0 && !link));
    keys.putAll(mapping("class_names", NameLists.store(classNames, draft)));
    tasks.add(new Task(keys, new TreeMap<>()));
    return tasks.getLast();
  }

  /** Writes the file, and reads it as opening will. */
  public Metadata write(String name) throws IOException {
    Map<String, Object> graph =
        mapping("nodes", byType(nodes, "num"), "edges", List.copyOf(edges.values()));
    graph.putAll(mapping("feature_data", List.copyOf(attributes.values())));
    Map<String, Object> metadata =
        mapping(
            "dataset_name", name, "graph", graph, "feature_data", List.copyOf(features.values()));
    metadata.putAll(mapping("tasks", tasks.stream().map(Task::describe).toList()));
    metadata.putAll(IdTable.describe(ids));
    Files.writeString(
        draft.folder().resolve(Metadata.FILE), yaml(metadata), StandardOpenOption.CREATE_NEW);
    return Metadata.read(draft.folder());
  }

  private Map<String, Object> entry(FeatureKey key, String path) {
    Map<String, Object> entry =
        mapping("domain", key.domain().toString(), "type", key.type(), "name", key.name());
    entry.putAll(mapping("format", "numpy", "path", path));
    if (draft.folder().resolve(path).toFile().length() > MOST_BYTES_IN_MEMORY) {
      entry.put("in_memory", false);
    }
    return entry;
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
