package io.graphflux.graph;

import com.google.errorprone.annotations.CanIgnoreReturnValue;

/**
 * Asks a {@link GraphStore} for some nodes' edges of one type, and takes them in any order. One
 * thread at a time may use it, until the store's method returns. Implemented only by GraphFlux.
 */
public interface EdgeRequest {
  String edgeType();

  /** The nodes, ascending and distinct. There is at least one. */
  int[] nodes();

  @CanIgnoreReturnValue
  EdgeRequest add(int source, int destination, long edgeId);

  /** Sets an attribute of the edge that was added last. */
  @CanIgnoreReturnValue
  EdgeRequest with(String attribute, long value);

  /** Sets an attribute of the edge that was added last. */
  @CanIgnoreReturnValue
  EdgeRequest with(String attribute, double value);
}
