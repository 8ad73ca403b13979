package io.graphflux.batch;

import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;

/**
 * The edges of one type in a {@link Block}, in compressed sparse column form. Freed with their
 * batch.
 */
public interface Edges {
  EdgeType type();

  default int count() {
    return (int) indices().rows();
  }

  /**
   * int32: the edges of destination row {@code i} are those from {@code indptr[i]} up to {@code
   * indptr[i + 1]}.
   */
  Tensor indptr();

  /** The int32 source row of each edge. */
  Tensor indices();

  /**
   * The int32 destination row of each edge, which with {@link #indices()} is the COO form. Made on
   * first use.
   */
  Tensor expandIndptr();

  /**
   * The id in the graph of each edge: int32, or int64 past 2^31 edges. Made on first use, from the
   * graph.
   */
  Tensor edgeIds();
}
