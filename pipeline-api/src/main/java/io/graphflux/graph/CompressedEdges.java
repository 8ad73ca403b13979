package io.graphflux.graph;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.Ids;
import java.lang.foreign.MemorySegment;

/**
 * The in-edges of one type in compressed sparse column form, on the host. Making one checks every
 * edge and copies none, so the tensors must not change.
 *
 * @param indptr int64: the edges into node {@code v} are those from {@code indptr[v]} up to {@code
 *     indptr[v + 1]}
 * @param sources int32, ascending for each node, and below {@code sourceCount}
 * @param edgeIds int32 or int64, ascending among edges between the same nodes, and below {@code
 *     idCount}
 */
public record CompressedEdges(
    Tensor indptr, Tensor sources, Tensor edgeIds, int sourceCount, long idCount) {
  /** The most edges into one node. */
  public static final int MAX_DEGREE = Integer.MAX_VALUE - 16;

  public CompressedEdges {
    long count = sources.rows();
    if (sources.dataType() != DataType.INT32
        || !Ids.canHold(edgeIds)
        || sources.columns() != 1
        || edgeIds.columns() != 1
        || edgeIds.rows() != count) {
      throw Checks.refuse(
          "the sources are %s and the edge ids %s; give int32 sources, and an int32 or int64 id for each",
          sources, edgeIds);
    }
    if (indptr.dataType() != DataType.INT64
        || indptr.columns() != 1
        || indptr.rows() == 0
        || indptr.getLong(0, 0) != 0
        || indptr.getLong(indptr.rows() - 1, 0) != count) {
      throw Checks.refuse("indptr is %s; give int64 values from 0 to %d", indptr, count);
    }
    Ids ends = new Ids(indptr);
    Ids ids = new Ids(edgeIds);
    MemorySegment from = sources.segment();
    for (long node = 0; node < indptr.rows() - 1; node++) {
      long start = ends.get(node);
      long end = ends.get(node + 1);
      if (end < start || end > count || end - start > MAX_DEGREE) {
        throw Checks.refuse(
            "indptr goes from %d to %d at node %d; give ascending values", start, end, node);
      }
      checkRow(node, from, ids, start, end, sourceCount, idCount);
    }
  }

  /** The nodes that have a row. */
  public int destinationCount() {
    return Math.toIntExact(indptr.rows() - 1);
  }

  private static void checkRow(
      long node, MemorySegment from, Ids ids, long at, long end, int sourceCount, long idCount) {
    for (long before = -1, idBefore = -1; at < end; at++) {
      long source = from.get(JAVA_INT_UNALIGNED, at * Integer.BYTES);
      long id = ids.get(at);
      if (source < 0 || source >= sourceCount || id < 0 || id >= idCount) {
        throw Checks.refuse(
            "row %d has the source id %d and the edge id %d; give them in the ranges %s and %s",
            at, source, id, Checks.range(sourceCount), Checks.range(idCount));
      }
      if (source < before || (source == before && id < idBefore)) {
        throw Checks.refuse(
            "the sources of node %d are not ascending; sort each node's edges by source, then by id",
            node);
      }
      before = source;
      idBefore = id;
    }
  }
}
