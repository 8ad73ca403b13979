package io.graphflux.internal.visibility;

import io.graphflux.device.Device;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Hash;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.items.Visibility;
import io.graphflux.sampling.Temporal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The data set that a graph belongs to, for stages and models that are given only the graph.
 *
 * @param columnNames the table's columns that a feature was made from, where they are known
 * @param ids by node type, the user's own id of each node, where there is one
 * @param tasks those about nodes or links
 */
public record Origin(
    CscGraph graph,
    FeatureStore features,
    Map<FeatureKey, List<String>> columnNames,
    Map<String, IntFunction<?>> ids,
    List<TaskSets> tasks)
    implements Visibility.Source {

  public static Optional<Origin> of(Graph graph) {
    return Optional.ofNullable((Origin) CscGraph.of(graph).origin());
  }

  /** For items from no task, which may be links: the first link task's are hidden. */
  @Override
  public Graph withoutHeldOutLinks(Graph given, @Nullable Temporal time) {
    return Sight.OWN.forTask(given, true).withoutHeldOutLinks(given, time);
  }

  static Stream<TaskSets> tasksOf(Graph graph) {
    return of(graph).stream().flatMap(origin -> origin.tasks().stream());
  }

  /** The graph, with its data set's features of this name among its attributes. */
  public static CscGraph withAttributes(CscGraph host, @Nullable String name) {
    FeatureStore features = features(host);
    CscGraph graph = host;
    for (FeatureKey key : features.keys()) {
      if (key.name().equals(name) && !graph.attributes().contains(key)) {
        if (host.isFromStore()) {
          throw Checks.refuse(
              "samplers read only a store's attributes, and the %s is none; make it one, as LiveGraph.Builder.times does",
              key);
        }
        Feature loaded = FeatureRows.copyTo(features.get(key), Device.cpu(), host.lease());
        graph = graph.withAttribute(key, loaded.asTensor().orElseThrow());
      }
    }
    return graph;
  }

  static FeatureStore features(Graph graph) {
    return of(graph).map(origin -> origin.features()).orElse(FeatureStore.empty());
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
      int count = graph.nodeCount(type);
      String order =
          graph.derived(List.of(Origin.class, type, count), String.class, () -> order(type, count));
      meaning.put("node ids" + Checks.ofType(type), order);
    }
    for (FeatureKey key : inputs) {
      if (columnNames.containsKey(key)) {
        meaning.put("columns of the " + key, String.valueOf(columnNames.get(key)));
      }
    }
    return meaning;
  }

  private String order(String type, int count) {
    long hash = 0;
    for (int node = 0; node < count; node++) {
      hash = Hash.of(hash, id(type, node));
    }
    return count + " in the order " + Long.toHexString(hash);
  }

  private String id(String type, int node) {
    IntFunction<?> own = ids.get(type);
    return String.valueOf(own == null ? node : own.apply(node));
  }
}
