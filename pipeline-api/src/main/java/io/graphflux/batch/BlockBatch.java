package io.graphflux.batch;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.util.List;

/**
 * A batch with one compacted {@link Block} per layer. It is owned and closed as any {@link Batch},
 * and used by one thread at a time.
 */
public sealed interface BlockBatch extends Batch permits SampledBatch, MiniBatch {
  /** The layers in the order a model runs them: the input layer first, the seeds' layer last. */
  List<Block> blocks();

  /** int32 ids of all nodes reached, which are the sources of the first block. */
  default Tensor inputNodes(String nodeType) {
    return blocks().getFirst().sources(nodeType);
  }

  /** The input nodes of the only node type. */
  default Tensor inputNodes() {
    return blocks().getFirst().sources();
  }

  /** The input nodes of all types. */
  default long inputNodeCount() {
    return blocks().getFirst().nodeTypes().stream()
        .mapToLong(type -> inputNodes(type).rows())
        .sum();
  }

  /**
   * int32, shaped like the seeds: the row of each among the last block's destinations of its node
   * type, and so in a model's output. Node seeds keep their order and repeats, so their rows count
   * up from 0 unless {@code findItems} chose them; the ends of links share rows. Seeds that are
   * whole graphs have their rows after pooling.
   */
  Tensor seedRows(String itemType);

  /** The seed rows of the only item type. */
  default Tensor seedRows() {
    return seedRows(Checks.only("item type", itemTypes()));
  }

  /**
   * All layers as one graph over the input nodes, as PyG's loaders give it. It is freed with this
   * batch.
   */
  SingleGraph toSingleGraph(SingleGraph.Repeats repeats);
}
