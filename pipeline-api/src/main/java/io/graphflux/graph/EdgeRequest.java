package io.graphflux.graph;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/**
 * Asks a {@link GraphStore} for some nodes' edges of one type, and takes them in any order. Only
 * the thread that was called may add to it, until the store's method returns. Implemented only by
 * GraphFlux.
 */
public interface EdgeRequest {
  String edgeType();

  /** The nodes, ascending and distinct. There is at least one. */
  int[] nodes();

  /** Adds an edge, which then needs each attribute that the store declares. */
  @CanIgnoreReturnValue
  Edge add(int source, int destination, long edgeId);

  /** An edge that has been added. */
  interface Edge {
    @CanIgnoreReturnValue
    Edge with(String attribute, long value);

    @CanIgnoreReturnValue
    Edge with(String attribute, double value);
  }
}
