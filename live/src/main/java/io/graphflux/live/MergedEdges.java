package io.graphflux.live;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.graph.CompressedEdges;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One type's edges as of a merge. They never change, and are freed with the last generation that
 * uses them.
 *
 * @param times by position, if the type has any
 * @param oldest by node, the earliest time among its edges
 * @param earliest the least of those
 */
record MergedEdges(
    CompressedEdges rows,
    @Nullable Tensor times,
    long[] oldest,
    long earliest,
    Lease lease,
    AtomicInteger users) {
  /**
   * The data set's edges, in place. Their times are laid out beside them, and told to {@code seen}.
   */
  static MergedEdges of(CompressedEdges rows, @Nullable Column time, LongConsumer seen) {
    return owning(
        lease -> {
          if (time == null) {
            return of(rows, null, lease);
          }
          Tensor times =
              lease.allocateTable(Device.cpu(), DataType.INT64, rows.sources().rows(), 1);
          MemorySegment out = times.segment();
          MemorySegment byId = time.base().asTensor().orElseThrow().segment();
          MemorySegment ids = rows.edgeIds().segment();
          for (long at = 0; at < times.rows(); at++) {
            long id = Values.getLong(ids, rows.edgeIds().dataType(), at);
            long value = Values.getLong(byId, time.base().dataType(), id);
            out.setAtIndex(JAVA_LONG, at, value);
            seen.accept(value);
          }
          return of(rows, times, lease);
        });
  }

  boolean hasExpired(int node, long before) {
    return earliest < before && node < oldest.length && oldest[node] < before;
  }

  static MergedEdges of(CompressedEdges rows, @Nullable Tensor times, Lease lease) {
    long[] oldest = new long[times == null ? 0 : rows.destinationCount()];
    MemorySegment ends = rows.indptr().segment();
    MemorySegment all = times == null ? MemorySegment.NULL : times.segment();
    long at = 0;
    for (int node = 0; node < oldest.length; node++) {
      long least = Long.MAX_VALUE;
      for (long end = ends.getAtIndex(JAVA_LONG, node + 1L); at < end; at++) {
        least = Math.min(least, all.getAtIndex(JAVA_LONG, at));
      }
      oldest[node] = least;
    }
    long earliest = LongStream.of(oldest).min().orElse(Long.MAX_VALUE);
    return new MergedEdges(rows, times, oldest, earliest, lease, new AtomicInteger());
  }

  /** Closes the lease if {@code build} fails. */
  static MergedEdges owning(Function<Lease, MergedEdges> build) {
    Lease lease = Lease.open();
    try {
      return build.apply(lease);
    } catch (RuntimeException | Error e) {
      lease.close();
      throw e;
    }
  }
}
