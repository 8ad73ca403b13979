package io.graphflux.importer;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.cache.Float32Feature;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.NodeIds;
import io.graphflux.dataset.Task;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Ids;
import io.graphflux.items.ItemSet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an import wrote, read back through {@link Dataset} and in the user's own ids. */
record Imported(Path folder, ImportReport report) {
  /** Imports into a new folder under {@code parent}. */
  static Imported run(Path parent, Importer importer) {
    Path folder = parent.resolve("out-" + parent.toFile().list().length);
    return new Imported(folder, importer.threads(2).writeTo(folder));
  }

  static Input text(Path folder, String name, String content) {
    try {
      return Input.file(Files.writeString(folder.resolve(name), content));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Checks the message, and that nothing is left behind. */
  static void assertRefused(Path parent, Importer importer, String... parts) {
    String[] before = parent.toFile().list();
    assertThatThrownBy(() -> run(parent, importer))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(parts);
    assertThat(parent.toFile().list()).containsExactlyInAnyOrder(before);
  }

  <T> T read(Function<Dataset, T> reader) {
    try (Dataset data = Dataset.open(folder)) {
      return reader.apply(data);
    }
  }

  String notes() {
    return String.join("\n", report.notes());
  }

  List<Object> ids() {
    return read(
        data -> IntStream.range(0, data.nodeIds().size()).mapToObj(data.nodeIds()::idOf).toList());
  }

  List<String> edges() {
    return edges("");
  }

  /**
   * Each edge as {@code source>target}, then any weight after a colon and any time after an at
   * sign.
   */
  List<String> edges(String type) {
    return read(
        data -> {
          CscGraph graph = CscGraph.of(data.graph());
          Adjacency edges = graph.adjacency(type);
          NodeIds sources = data.nodeIds(EdgeType.of(type).source());
          NodeIds targets = data.nodeIds(EdgeType.of(type).destination());
          Tensor weights = graph.table(FeatureKey.edge(type, "weight"));
          Tensor times = graph.table(FeatureKey.edge(type, "timestamp"));
          String[] texts = new String[(int) edges.edgeCount()];
          Ids starts = new Ids(edges.indptr());
          for (int node = 0; node < targets.size(); node++) {
            for (long at = starts.get(node); at < starts.get(node + 1); at++) {
              int id = (int) new Ids(edges.edgeIds()).get(at);
              texts[id] =
                  sources.idOf((int) new Ids(edges.indices()).get(at))
                      + ">"
                      + targets.idOf(node)
                      + (weights == null ? "" : ":" + weights.segment().getAtIndex(JAVA_FLOAT, id))
                      + (times == null ? "" : "@" + new Ids(times).get(id));
            }
          }
          return List.of(texts);
        });
  }

  float[] features() {
    return values(FeatureKey.node("feat"));
  }

  float[] values(FeatureKey key) {
    return read(
        data -> {
          Feature feature = Float32Feature.of(data.features().get(key));
          try (Lease lease = Lease.open()) {
            Tensor out =
                lease.allocate(Device.cpu(), DataType.FLOAT32, feature.rows(), feature.columns());
            feature.read(Tensor.of(IntStream.range(0, (int) feature.rows()).toArray()), out);
            return out.toFloatArray();
          }
        });
  }

  double featureSum() {
    float[] values = features();
    return IntStream.range(0, values.length).mapToDouble(i -> values[i]).sum();
  }

  List<Long> setSizes() {
    return read(
        data ->
            Stream.of(data.task().train(), data.task().validation(), data.task().test())
                .map(set -> (long) set.size())
                .toList());
  }

  int classCount() {
    return read(data -> data.task().classCount());
  }

  /** The items of a set, as {@code id=label} or as {@code source>target}. */
  List<String> items(Function<Task, ItemSet> set) {
    return read(
        data -> {
          Map<String, Tensor> columns = set.apply(data.task()).columns("");
          int[] seeds = columns.get("seeds").toIntArray();
          Tensor labels = columns.get("labels");
          NodeIds ids = data.nodeIds();
          return labels == null
              ? IntStream.range(0, seeds.length / 2)
                  .mapToObj(i -> ids.idOf(seeds[2 * i]) + ">" + ids.idOf(seeds[2 * i + 1]))
                  .toList()
              : IntStream.range(0, seeds.length)
                  .mapToObj(
                      i ->
                          ids.idOf(seeds[i])
                              + "="
                              + (labels.dataType().isFloat()
                                  ? Arrays.toString(labels.slice(i, 1).toFloatArray())
                                  : new Ids(labels).get(i)))
                  .toList();
        });
  }
}
