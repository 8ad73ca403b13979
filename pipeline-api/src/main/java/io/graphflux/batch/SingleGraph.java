package io.graphflux.batch;

import io.graphflux.device.Tensor;
import java.util.List;

/**
 * A batch's layers as one graph over its input nodes, in PyG's form. Nodes and edges are ordered by
 * hop, starting at the seeds. It is freed with its batch.
 */
public interface SingleGraph {
  /** What to do with an edge that a later hop sampled again for the same node. */
  enum Repeats {
    /** List it in every hop that sampled it. */
    KEEP,
    /** List it only in the hop nearest the seeds. */
    DROP
  }

  /** int32 with two rows: each edge's source, then its destination, as rows of the input nodes. */
  Tensor edgeIndex(String edgeType);

  /** The edge index of the only edge type. */
  Tensor edgeIndex();

  /**
   * int32: where each edge stands among the blocks' edges of its type, counted from the seeds'
   * layer.
   */
  Tensor edgeRows(String edgeType);

  /**
   * The number of seed nodes, then of the nodes that each hop added: PyG's {@code
   * num_sampled_nodes}.
   */
  List<Integer> nodesPerHop(String nodeType);

  /** The number of edges from each hop: PyG's {@code num_sampled_edges}. */
  List<Integer> edgesPerHop(String edgeType);
}
