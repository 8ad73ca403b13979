package io.graphflux.testing;

import io.graphflux.batch.Block;
import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.Edges;
import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Layered;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.visibility.HostSeeds;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Checks what every sampled batch promises. The batch is left open, and may be on any device. Call
 * it on the thread that holds the batch, and close the batch yourself.
 */
public final class BatchInvariants {
  private final BlockBatch batch;
  private final CscGraph graph;

  private BatchInvariants(BlockBatch batch) {
    this.batch = (BlockBatch) BaseBatch.of(batch).copyTo(Device.cpu());
    this.graph = ((Layered) batch).layers().graph().host();
  }

  /**
   * Checks that the blocks chain together, that no node is added twice, that every edge is in the
   * graph under its type, that the seed rows hold the seeds, and that features have the right rows.
   */
  public static void check(BlockBatch batch) {
    BatchInvariants invariants = new BatchInvariants(batch);
    if (BaseBatch.of(batch).core().items().values().stream().noneMatch(Seeded::areGraphs)) {
      invariants.checkSeeds();
    }
    for (int layer = 0; layer < batch.blocks().size(); layer++) {
      invariants.checkNodes(layer);
      for (Edges edges : invariants.batch.blocks().get(layer).allEdges()) {
        invariants.checkEdges(layer, edges);
      }
    }
    invariants.checkFeatures();
  }

  private void checkSeeds() {
    Block last = batch.blocks().getLast();
    for (HostSeeds seeds : HostSeeds.of(batch, graph)) {
      Tensor rows = batch.seedRows(seeds.itemType());
      require(
          rows.rows() == seeds.count(),
          () -> "there are " + rows.rows() + " seed rows for " + seeds.count() + " seeds");
      for (int end = 0; end < seeds.endTypes().size(); end++) {
        int[] destinations = last.destinations(seeds.endTypes().get(end)).toIntArray();
        for (int i = 0; i < seeds.count(); i++) {
          long id = seeds.ids().getLong(i, end);
          long row = rows.getLong(i, end);
          require(
              row >= 0 && row < destinations.length && destinations[(int) row] == id,
              () -> "seed " + id + " is not at its row " + row);
        }
      }
    }
  }

  private void checkNodes(int layer) {
    Block block = batch.blocks().get(layer);
    for (String type : block.nodeTypes()) {
      int[] sources = block.sources(type).toIntArray();
      int[] trees = trees(block, type);
      int[] destinations = block.destinations(type).toIntArray();
      if (layer + 1 < batch.blocks().size()) {
        int[] next = batch.blocks().get(layer + 1).sources(type).toIntArray();
        require(
            Arrays.equals(destinations, next),
            () ->
                "layer %s's destinations%s are not the next layer's sources"
                    .formatted(layer, Checks.ofType(type)));
      }
      Set<Long> seen = new HashSet<>();
      for (int row = 0; row < sources.length; row++) {
        int id = sources[row];
        require(
            id >= 0 && id < graph.nodeCount(type),
            () -> "layer " + layer + " has node " + id + ", which is not in the graph");
        require(
            seen.add((long) trees[row] << 32 | id) || row < destinations.length,
            () -> "layer " + layer + " adds node " + id + " twice");
      }
    }
  }

  private void checkEdges(int layer, Edges edges) {
    Block block = batch.blocks().get(layer);
    EdgeType type = edges.type();
    int[] sources = block.sources(type.source()).toIntArray();
    int[] destinations = block.destinations(type.destination()).toIntArray();
    int[] sourceTrees = trees(block, type.source());
    int[] destinationTrees = trees(block, type.destination());
    int[] indptr = edges.indptr().toIntArray();
    int[] indices = edges.indices().toIntArray();
    String where = "layer " + layer + Checks.ofType(type.name());
    require(
        indptr.length == destinations.length + 1
            && indptr[0] == 0
            && indptr[destinations.length] == indices.length,
        () -> where + ": indptr does not span the edges");
    Rows rows = new Rows(graph.adjacency(type.name()));
    for (int row = 0; row < destinations.length; row++) {
      int destination = destinations[row];
      require(
          indptr[row] <= indptr[row + 1] && indptr[row + 1] <= indices.length,
          () -> where + ": indptr is out of order at node " + destination);
      for (int edge = indptr[row]; edge < indptr[row + 1]; edge++) {
        int source = indices[edge];
        require(
            source >= 0 && source < sources.length,
            () -> where + ": the source row " + source + " does not exist");
        Supplier<String> named = () -> where + ": the edge " + sources[source] + ">" + destination;
        require(
            rows.contains(destination, sources[source]),
            () -> named.get() + " is not in the graph");
        require(
            sourceTrees[source] == destinationTrees[row],
            () -> named.get() + " joins two subgraphs");
      }
    }
  }

  private void checkFeatures() {
    if (batch instanceof MiniBatch fetched) {
      for (FeatureKey key : fetched.featureKeys()) {
        boolean fits =
            switch (key.domain()) {
              case NODE ->
                  fetched.nodeFeature(key.type(), key.name()).rows()
                      == batch.inputNodes(key.type()).rows();
              case EDGE ->
                  IntStream.range(0, batch.blocks().size())
                      .allMatch(
                          layer ->
                              fetched.edgeFeature(layer, key.type(), key.name()).rows()
                                  == batch.blocks().get(layer).edges(key.type()).count());
            };
        require(fits, () -> key + " does not have one row per " + key.domain());
      }
    }
  }

  private static int[] trees(Block block, String nodeType) {
    return block
        .subgraphs(nodeType)
        .map(Tensor::toIntArray)
        .orElseGet(() -> new int[(int) block.sources(nodeType).rows()]);
  }

  private void require(boolean holds, Supplier<String> fault) {
    if (!holds) {
      throw new AssertionError(batch + ": " + fault.get());
    }
  }
}
