package io.graphflux.internal.visibility;

import io.graphflux.device.Device;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Checks;
import io.graphflux.internal.Hash;
import io.graphflux.internal.dataset.Contents;
import io.graphflux.internal.dataset.IdTable;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.store.FeatureRows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The data set that a graph belongs to, for stages and models that are given only the graph. */
public record Origin(Contents contents, List<TaskSets> tasks) {

  /** Makes {@link #of} find {@code contents} from its graph. */
  public static Origin attach(Contents contents) {
    Origin origin =
        new Origin(
            contents,
            contents.tasks().stream().map(task -> new TaskSets(task, contents.graph())).toList());
    contents.graph().attach(origin);
    return origin;
  }

  public static Optional<Origin> of(Graph graph) {
    return Optional.ofNullable((Origin) CscGraph.of(graph).origin());
  }

  static Stream<TaskSets> tasksOf(Graph graph) {
    return of(graph).stream().flatMap(origin -> origin.tasks().stream());
  }

  /** The graph, with its data set's features of this name among its attributes. */
  public static CscGraph withAttributes(CscGraph host, @Nullable String name) {
    FeatureStore features = features(host);
    CscGraph graph = host;
    for (FeatureKey key : features.keys()) {
      if (key.name().equals(name) && !graph.attributes().containsKey(key)) {
        Feature loaded = FeatureRows.copyTo(features.get(key), Device.cpu(), host.lease());
        graph = graph.withAttribute(key, loaded.table().orElseThrow());
      }
    }
    return graph;
  }

  static FeatureStore features(Graph graph) {
    return of(graph).map(origin -> origin.contents().features()).orElse(FeatureStore.empty());
  }

  /** The id that a node has in the user's files. */
  public static String nameOf(Graph graph, String type, int node) {
    return of(graph).map(origin -> origin.id(type, node)).orElse(Integer.toString(node));
  }

  /**
   * What the rows of embeddings of these node types, and the columns of these features, stand for.
   */
  public Map<String, String> meaning(Set<String> embedded, List<FeatureKey> inputs) {
    Map<String, String> meaning = new LinkedHashMap<>();
    for (String type : embedded) {
      String ids =
          contents.graph().derived(List.of(Origin.class, type), String.class, () -> ids(type));
      meaning.put("node ids" + Checks.ofType(type), ids);
    }
    for (FeatureKey key : inputs) {
      if (contents.columnNames().containsKey(key)) {
        meaning.put("columns of the " + key, String.valueOf(contents.columnNames().get(key)));
      }
    }
    return meaning;
  }

  private String ids(String type) {
    int count = contents.graph().nodeCount(type);
    long hash = 0;
    for (int node = 0; node < count; node++) {
      hash = Hash.of(hash, id(type, node));
    }
    return count + " in the order " + Long.toHexString(hash);
  }

  private String id(String type, int node) {
    IdTable ids = contents.ids().get(type);
    return String.valueOf(ids == null ? node : ids.id(node));
  }
}
