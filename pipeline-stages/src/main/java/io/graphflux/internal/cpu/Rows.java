package io.graphflux.internal.cpu;

import io.graphflux.internal.kernels.Adjacency;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;

/** The rows of an adjacency in host memory. */
public record Rows(MemorySegment indptr, MemorySegment indices) {
  public Rows(Adjacency graph) {
    this(graph.indptr().segment(), graph.indices().segment());
  }

  public long start(int node) {
    return indptr.getAtIndex(Layouts.LONG, node);
  }

  public long end(int node) {
    return indptr.getAtIndex(Layouts.LONG, node + 1L);
  }

  public int neighbor(long position) {
    return indices.getAtIndex(Layouts.INT, position);
  }

  /** For rows ordered by neighbour. */
  public boolean contains(int node, int neighbor) {
    long end = end(node);
    long position = Search.firstIntAtLeast(indices, start(node), end, neighbor);
    return position < end && neighbor(position) == neighbor;
  }

  /** The positions of a node's edges from {@code neighbor}, in rows ordered by neighbour. */
  public LongStream positions(int node, int neighbor) {
    long first = Search.firstIntAtLeast(indices, start(node), end(node), neighbor);
    return LongStream.range(first, Search.firstIntAtLeast(indices, first, end(node), neighbor + 1));
  }

  /** The node whose row has {@code position}. */
  public int rowHolding(long position) {
    return (int) Search.firstLongAbove(indptr, 0, indptr.byteSize() / Long.BYTES, position) - 1;
  }
}
