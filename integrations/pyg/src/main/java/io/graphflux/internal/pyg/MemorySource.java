package io.graphflux.internal.pyg;

import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;

/** The graph of a PyG {@code Data}. It has no task, so nothing is hidden from its seeds. */
record MemorySource(Graph graph) implements Source {
  /** A matrix in shared memory, with a row for each node or edge. */
  record Table(FeatureKey key, Tensor rows) {}

  /**
   * @param edges by type, the sources and the destinations; they are not kept
   * @param attributes times and weights, which are read in place
   */
  record Parts(
      Map<String, Integer> nodes, Map<String, List<Tensor>> edges, List<Table> attributes) {
    MemorySource build() {
      Graph.Builder graph = Graph.builder();
      nodes.forEach(graph::nodes);
      edges.forEach((type, ends) -> graph.edges(type, ends.getFirst(), ends.getLast()));
      for (Table table : attributes) {
        FeatureKey key = table.key();
        if (key.domain() == FeatureKey.Domain.NODE) {
          graph.nodeAttribute(key.type(), key.name(), table.rows());
        } else {
          graph.edgeAttribute(key.type(), key.name(), table.rows());
        }
      }
      return new MemorySource(graph.build());
    }
  }

  /** Links stand under the type of their sources, since the graph may have no edges of theirs. */
  @Override
  public ItemSet items(PassOptions options) {
    String type =
        options.links() == null ? options.inputType() : EdgeType.of(options.inputType()).source();
    ItemSet items = ItemSet.builder().add(type, options.columns()).build().ignoringTimes();
    return items.withTimes(options.bound(items, graph));
  }

  @Override
  public Map<FeatureKey, Feature> attributes(PassOptions options) {
    Map<FeatureKey, Feature> attributes = new LinkedHashMap<>();
    options.tables().forEach(table -> attributes.put(table.key(), Feature.of(table.rows())));
    return attributes;
  }

  @Override
  public Flux<SeedBatch> prepare(Flux<SeedBatch> links, ItemSet items, PassOptions options) {
    return links;
  }
}
