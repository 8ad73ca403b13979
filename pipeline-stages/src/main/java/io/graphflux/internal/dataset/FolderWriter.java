package io.graphflux.internal.dataset;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.files.Io;
import io.graphflux.internal.files.NpyHeader;
import io.graphflux.internal.graph.Adjacency;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.store.FeatureRows;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.representer.StandardRepresenter;

/** Writes what a data set holds as its folder. */
public final class FolderWriter {
  @FunctionalInterface
  private interface Body {
    void write(FileChannel file, long offset) throws IOException;
  }

  private final FolderDraft draft;

  private FolderWriter(FolderDraft draft) {
    this.draft = draft;
  }

  public static void write(Contents contents, Path folder) {
    try (FolderDraft draft = FolderDraft.open(folder, false, List.of())) {
      Metadata _ = draft.describe(new FolderWriter(draft).describe(contents));
      draft.publish();
    } catch (IOException e) {
      throw Io.cannotWrite(folder, e);
    }
  }

  private Map<String, Object> describe(Contents contents) throws IOException {
    CscGraph graph = contents.graph();
    List<Object> nodes = new ArrayList<>();
    graph
        .nodeTypes()
        .forEach(type -> nodes.add(mapping("type", type, "num", graph.nodeCount(type))));
    List<Object> edges = new ArrayList<>();
    for (EdgeType type : graph.edgeTypes()) {
      edges.add(
          mapping(
              "type", type.name(), "format", "numpy", "path", edges(graph.adjacency(type.name()))));
    }
    List<Object> attributes = new ArrayList<>();
    for (Map.Entry<FeatureKey, Tensor> entry : graph.attributes().entrySet()) {
      attributes.add(feature(entry.getKey(), Feature.of(entry.getValue()), true));
    }
    List<Object> features = new ArrayList<>();
    for (FeatureKey key : contents.features().keys()) {
      Map<String, Object> entry = feature(key, contents.features().get(key), false);
      entry.putAll(
          mapping(
              "column_names",
              NameLists.store(contents.columnNames().getOrDefault(key, List.of()), draft)));
      features.add(entry);
    }
    List<Object> tasks = new ArrayList<>();
    for (TaskData task : contents.tasks()) {
      tasks.add(task(task));
    }
    Map<String, IdTable.Entry> ids = new LinkedHashMap<>();
    for (Map.Entry<String, IdTable> entry : contents.ids().entrySet()) {
      ids.put(entry.getKey(), ids(entry.getValue()));
    }
    Map<String, Object> metadata =
        mapping(
            "dataset_name",
            contents.name(),
            "graph",
            mapping("nodes", nodes, "edges", edges, "feature_data", attributes),
            "feature_data",
            features,
            "tasks",
            tasks);
    metadata.putAll(IdTable.describe(ids));
    return metadata;
  }

  private IdTable.Entry ids(IdTable ids) throws IOException {
    Path numbers = Path.of(table("ids", Feature.of(ids.numbers()), true));
    return new IdTable.Entry(
        numbers,
        ids.isText()
            ? Optional.of(Path.of(table("ids", Feature.of(ids.text().orElseThrow()), true)))
            : Optional.empty());
  }

  private Map<String, Object> feature(FeatureKey key, Feature feature, boolean vector)
      throws IOException {
    return mapping(
        "domain",
        key.domain().toString(),
        "type",
        key.type(),
        "name",
        key.name(),
        "format",
        "numpy",
        "dtype",
        feature.dataType() == DataType.BFLOAT16 ? "bfloat16" : "",
        "path",
        table(key.domain() + "-feature", feature, vector));
  }

  private Map<String, Object> task(TaskData task) throws IOException {
    Map<String, Object> entry =
        mapping(
            "name",
            task.name(),
            "num_classes",
            task.classCount() > 0 ? task.classCount() : "",
            "class_names",
            NameLists.store(task.classNames(), draft),
            "multilabel",
            task.multilabel() ? true : "",
            "metric",
            task.metric());
    for (int split = 0; split < Metadata.SPLITS.size(); split++) {
      List<Object> sets = new ArrayList<>();
      for (Map.Entry<String, Map<String, Tensor>> set : task.splits().get(split).get().entrySet()) {
        List<Object> columns = new ArrayList<>();
        for (Map.Entry<String, Tensor> column : set.getValue().entrySet()) {
          String path = table(Metadata.SPLITS.get(split), Feature.of(column.getValue()), true);
          columns.add(mapping("name", column.getKey(), "format", "numpy", "path", path));
        }
        sets.add(mapping("type", set.getKey(), "data", columns));
      }
      entry.putAll(mapping(Metadata.SPLITS.get(split), sets));
    }
    return entry;
  }

  private String table(String kind, Feature feature, boolean vector) throws IOException {
    long[] shape =
        vector && feature.columns() == 1
            ? new long[] {feature.rows()}
            : new long[] {feature.rows(), feature.columns()};
    long rowBytes = FeatureRows.bytesPerRow(feature);
    return array(
        kind,
        feature.dataType(),
        shape,
        (file, offset) ->
            FeatureRows.scan(
                feature,
                (first, rows) -> Io.write(file, offset + first * rowBytes, rows.segment())));
  }

  /** The edges in the order of their ids, which edge features follow. */
  private String edges(Adjacency edges) throws IOException {
    long count = edges.edgeCount();
    try (TensorLease lease = new TensorLease()) {
      Tensor list = lease.allocateTable(Device.cpu(), DataType.INT32, 2 * count, 1);
      Ids ends = new Ids(list);
      Ids indptr = new Ids(edges.indptr());
      Ids sources = new Ids(edges.indices());
      Ids ids = new Ids(edges.edgeIds());
      for (long node = 0; node < edges.destinationCount(); node++) {
        for (long at = indptr.get(node); at < indptr.get(node + 1); at++) {
          ends.set(ids.get(at), sources.get(at));
          ends.set(count + ids.get(at), node);
        }
      }
      return array(
          "edges",
          DataType.INT32,
          new long[] {2, count},
          (file, offset) -> Io.write(file, offset, list.segment()));
    }
  }

  private String array(String kind, DataType type, long[] shape, Body body) throws IOException {
    Path path = draft.newArray(kind);
    byte[] header = NpyHeader.encode(type, shape);
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      Io.write(file, 0, MemorySegment.ofArray(header));
      body.write(file, header.length);
      file.force(true);
    }
    return path.getFileName().toString();
  }

  /** Keys and values in turn, leaving out empty texts and lists. */
  public static Map<String, Object> mapping(Object... keysAndValues) {
    Map<String, Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      Object value = keysAndValues[i + 1];
      if (!value.equals("") && !value.equals(List.of())) {
        entries.put((String) keysAndValues[i], value);
      }
    }
    return entries;
  }

  /**
   * Python reads YAML 1.1, where a bare {@code on} or {@code 1_0} is not text, so such are quoted.
   */
  static String yaml(Map<String, Object> metadata) {
    DumpSettings settings = DumpSettings.builder().setDefaultFlowStyle(FlowStyle.BLOCK).build();
    StandardRepresenter quoting =
        new StandardRepresenter(settings) {
          {
            representers.put(
                String.class,
                value -> {
                  boolean bare =
                      value
                          .toString()
                          .matches("(?i)(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\\w.-]*");
                  return representScalar(
                      Tag.STR,
                      value.toString(),
                      bare ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED);
                });
          }
        };
    return new Dump(settings, quoting).dumpToString(metadata);
  }
}
