package io.graphflux.internal.batch;

import io.graphflux.batch.Block;
import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.Edges;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Nodes;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What sampling has found so far.
 *
 * @param nodes by type, all nodes reached: the next layer's destinations
 * @param seedRows by item type, as {@link BlockBatch#seedRows(String)}
 * @param blocks the newest first, which is the order a model runs them in
 */
public record Layers(
    CscGraph graph, Map<String, Nodes> nodes, Map<String, Tensor> seedRows, List<CscBlock> blocks) {
  public Layers with(CscBlock block) {
    return new Layers(
        graph, block.nodes(), seedRows, Stream.concat(Stream.of(block), blocks.stream()).toList());
  }

  /** With other nodes of one type, which are also the newest block's sources. */
  public Layers withNodes(String nodeType, Nodes reached) {
    CscBlock old = blocks.getFirst();
    Map<String, Nodes> all = Ordered.with(nodes, nodeType, reached);
    return new Layers(graph, nodes, seedRows, blocks.subList(1, blocks.size()))
        .with(new CscBlock(all, old.destinationCounts(), old.edgesByType()));
  }

  public Layers withSeedRows(Map<String, Tensor> rows) {
    return new Layers(graph, nodes, rows, blocks);
  }

  public Nodes nodes(String nodeType) {
    return Checks.known("node type", nodeType, nodes);
  }

  void addTo(Map<String, Tensor> all) {
    seedRows.forEach((type, rows) -> all.put("seed rows" + Checks.ofType(type), rows));
    for (int layer = 0; layer < blocks.size(); layer++) {
      Block block = blocks.get(layer);
      String prefix = "block " + layer + ", ";
      for (String type : block.nodeTypes()) {
        all.put(prefix + "sources" + Checks.ofType(type), block.sources(type));
        block
            .subgraphs(type)
            .ifPresent(own -> all.put(prefix + "subgraphs" + Checks.ofType(type), own));
      }
      for (Edges edges : block.allEdges()) {
        String type = Checks.ofType(edges.type().name());
        all.put(prefix + "indptr" + type, edges.indptr());
        all.put(prefix + "indices" + type, edges.indices());
        all.put(prefix + "edge ids" + type, edges.edgeIds());
      }
    }
  }

  Layers moved(UnaryOperator<Tensor> move) {
    return new Layers(
        graph,
        Ordered.mapValues(nodes, list -> list.map(move)),
        Ordered.mapValues(seedRows, move),
        blocks.stream().map(block -> block.moved(move)).toList());
  }
}
