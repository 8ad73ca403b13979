package io.graphflux.internal.graph;

import static io.graphflux.graph.CompressedEdges.MAX_DEGREE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.graph.CompressedEdges;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Turns an edge list into an {@link Adjacency}: a counting sort by destination, then a sort of each
 * row.
 */
public final class CscBuilder {

  private CscBuilder() {}

  /** Builds in memory. {@code origin} names the file or call in messages. */
  public static Adjacency build(
      String origin,
      Tensor sources,
      Tensor destinations,
      int sourceCount,
      int destinationCount,
      TensorLease lease) {
    requireIdVectors(origin, sources, destinations);
    long edges = sources.rows();
    Tensor indptr = lease.allocateTable(Device.cpu(), DataType.INT64, destinationCount + 1L, 1);
    Tensor indices = lease.allocateTable(Device.cpu(), DataType.INT32, edges, 1);
    Tensor edgeIds =
        lease.allocateTable(
            Device.cpu(), edges > Integer.MAX_VALUE ? DataType.INT64 : DataType.INT32, edges, 1);
    MemorySegment offsets = indptr.segment().fill((byte) 0);
    Ids from = new Ids(sources);
    Ids to = new Ids(destinations);
    for (long edge = 0; edge < edges; edge++) {
      requireInRange(origin, "source", edge, from.get(edge), sourceCount);
      long next = requireInRange(origin, "destination", edge, to.get(edge), destinationCount) + 1;
      offsets.setAtIndex(JAVA_LONG, next, offsets.getAtIndex(JAVA_LONG, next) + 1);
    }
    // Entry v + 1 becomes the start of row v, and the scatter advances it to the row's end.
    long start = 0;
    for (long node = 0; node < destinationCount; node++) {
      long degree = offsets.getAtIndex(JAVA_LONG, node + 1);
      if (degree > MAX_DEGREE) {
        throw Checks.refuse(
            "%s: node %d has %d in-edges; at most %d are supported, so split it",
            origin, node, degree, MAX_DEGREE);
      }
      offsets.setAtIndex(JAVA_LONG, node + 1, start);
      start += degree;
    }
    MemorySegment neighbors = indices.segment();
    Ids ids = new Ids(edgeIds);
    for (long edge = 0; edge < edges; edge++) {
      long next = to.get(edge) + 1;
      long position = offsets.getAtIndex(JAVA_LONG, next);
      offsets.setAtIndex(JAVA_LONG, next, position + 1);
      neighbors.setAtIndex(JAVA_INT, position, (int) from.get(edge));
      ids.set(position, edge);
    }
    sortRows(offsets, destinationCount, neighbors, ids);
    return new Adjacency(indptr, indices, edgeIds, null, sourceCount);
  }

  /**
   * The indices of {@code keys} in their stable order, in the low halves. Ranks stand in for the
   * keys, so that both fit one primitive.
   */
  public static long[] stableOrder(long[] keys) {
    long[] sorted = keys.clone();
    Arrays.sort(sorted);
    long[] order = new long[keys.length];
    Arrays.setAll(order, i -> (long) Arrays.binarySearch(sorted, keys[i]) << 32 | i);
    Arrays.sort(order);
    return order;
  }

  /** Takes edges that are in an adjacency's order already, after checking all of them. */
  static Adjacency adopt(String origin, Adjacency edges, int destinationCount) {
    long count = edges.edgeCount();
    if (edges.indptr().rows() != destinationCount + 1L) {
      throw Checks.refuse(
          "%s: indptr is %s; give %d int64 values from 0 to %d",
          origin, edges.indptr(), destinationCount + 1L, count);
    }
    try {
      CompressedEdges _ =
          new CompressedEdges(
              edges.indptr(), edges.indices(), edges.edgeIds(), edges.sourceCount(), count);
    } catch (Refusal e) {
      throw new Refusal(origin + ": " + e.getMessage(), e);
    }
    requireDistinct(origin, edges.edgeIds(), count);
    return edges;
  }

  /** Refuses edge ids, all below {@code bound}, of which two are equal. */
  static void requireDistinct(String origin, Tensor edgeIds, long bound) {
    try (TensorLease scratch = new TensorLease()) {
      Ids taken = new Ids(scratch.allocateTable(Device.cpu(), DataType.INT64, bound / 64 + 1, 1));
      taken.memory().fill((byte) 0);
      Ids ids = new Ids(edgeIds);
      for (long at = 0; at < edgeIds.rows(); at++) {
        long id = ids.get(at);
        if ((taken.get(id / 64) >>> id & 1) != 0) {
          throw Checks.refuse("%s: two edges have the id %d; give each its own", origin, id);
        }
        taken.set(id / 64, taken.get(id / 64) | 1L << id);
      }
    }
  }

  private static void sortRows(MemorySegment offsets, int rows, MemorySegment neighbors, Ids ids) {
    long[] keys = new long[0];
    long[] oldIds = new long[0];
    for (int row = 0; row < rows; row++) {
      long start = offsets.getAtIndex(JAVA_LONG, row);
      int degree = (int) (offsets.getAtIndex(JAVA_LONG, row + 1L) - start);
      if (degree > keys.length) {
        keys = new long[(int) Math.clamp(2L * keys.length, degree, MAX_DEGREE)];
        oldIds = new long[keys.length];
      }
      for (int i = 0; i < degree; i++) {
        keys[i] = (long) neighbors.getAtIndex(JAVA_INT, start + i) << 32 | i;
        oldIds[i] = ids.get(start + i);
      }
      Arrays.sort(keys, 0, degree);
      for (int i = 0; i < degree; i++) {
        neighbors.setAtIndex(JAVA_INT, start + i, (int) (keys[i] >>> 32));
        ids.set(start + i, oldIds[(int) keys[i]]);
      }
    }
  }

  private static void requireIdVectors(String origin, Tensor sources, Tensor destinations) {
    if (!Ids.canHold(sources)
        || !Ids.canHold(destinations)
        || sources.columns() != 1
        || destinations.columns() != 1
        || sources.rows() != destinations.rows()) {
      throw Checks.refuse(
          "%s: the sources are %s and the destinations %s; give two int32 or int64 vectors of one length",
          origin, sources, destinations);
    }
  }

  private static long requireInRange(String origin, String end, long edge, long id, long count) {
    if (id < 0 || id >= count) {
      throw Checks.refuse(
          "%s: row %d has the %s id %d, outside the range %s; correct the id or the node count",
          origin, edge, end, id, Checks.range(count));
    }
    return id;
  }
}
