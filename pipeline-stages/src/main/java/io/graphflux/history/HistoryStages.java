package io.graphflux.history;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.partition.Partition;
import io.graphflux.pipeline.Stage;
import io.graphflux.stages.Stages;
import java.util.Map;
import java.util.stream.IntStream;

/** The stages that make batches for training with histories. */
public final class HistoryStages {
  private HistoryStages() {}

  /**
   * Replaces seeds that are part numbers, as from {@code Items.of(ItemSet.range(partCount))}, by
   * the nodes of those parts, a part after another. Other columns are dropped.
   */
  public static Stage<SeedBatch, SeedBatch> expandParts(Partition partition) {
    return Stage.of(
        "expandParts",
        batch -> {
          String type = Checks.only("item type", batch.itemTypes());
          Uploads uploads = Uploads.into(batch);
          int[] parts = uploads.lease().onHost(batch.seeds()).toIntArray();
          int[] nodes =
              IntStream.of(parts).flatMap(part -> IntStream.of(partition.nodes(part))).toArray();
          return batch.withItems(type, Map.of("seeds", uploads.ints(nodes, 1)));
        });
  }

  /**
   * {@link #expandParts}, then {@link Stages#inSubgraph}: one block with every edge into the parts.
   * Its destinations are the parts' nodes, and its other sources are their halo.
   */
  public static Stage<SeedBatch, SampledBatch> haloSubgraph(Graph graph, Partition partition) {
    if (graph.nodeTypes().size() != 1 || graph.nodeCount() != partition.nodeCount()) {
      throw Checks.refuse(
          "haloSubgraph: %s does not fit %s; partition this graph", partition, graph);
    }
    return expandParts(partition).then(Stages.inSubgraph(graph));
  }
}
