package io.graphflux.live;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.graph.CompressedEdges;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;

/**
 * Writes a version's edges of one type into new tables. What has not changed is copied in long
 * runs.
 */
final class EdgeWriter implements RowReader.Pieces {
  /** A copy cannot pause for the garbage collector, so all threads would wait for a longer one. */
  private static final int LONGEST_RUN = 1 << 14;

  private final RowReader reader;
  private final Lease lease;
  private final Tensor sources;
  private final Tensor ids;
  private final Tensor times;
  private final boolean timed;

  /** The positions of the merged edges that come next, and are yet to be copied. */
  private long from;

  private long to;
  private long written;

  /** There are at most {@code most} edges, with ids below {@code idCount}. */
  EdgeWriter(RowReader reader, long most, long idCount, Lease lease) {
    this.reader = reader;
    this.lease = lease;
    timed = reader.merged.times() != null;
    sources = table(DataType.INT32, most);
    ids = table(idCount > Integer.MAX_VALUE ? DataType.INT64 : DataType.INT32, most);
    times = table(DataType.INT64, timed ? most : 0);
  }

  MergedEdges write(int sourceCount, int nodes, long idCount) {
    Tensor indptr = table(DataType.INT64, nodes + 1L);
    MemorySegment ends = indptr.segment();
    ends.setAtIndex(JAVA_LONG, 0, 0);
    for (int node = 0; node < nodes; node++) {
      reader.pieces(node, this);
      ends.setAtIndex(JAVA_LONG, node + 1L, written + to - from);
    }
    flush();
    CompressedEdges rows =
        new CompressedEdges(
            indptr, sources.slice(0, written), ids.slice(0, written), sourceCount, idCount);
    return MergedEdges.of(rows, timed ? times : null, lease);
  }

  @Override
  public void merged(long start, long end) {
    if (start != to) {
      flush();
      from = start;
    }
    to = end;
  }

  @Override
  public void added(int source, long id, long time) {
    flush();
    sources.segment().setAtIndex(JAVA_INT, written, source);
    ids.setLong(written, 0, id);
    if (timed) {
      times.segment().setAtIndex(JAVA_LONG, written, time);
    }
    written++;
  }

  private void flush() {
    CompressedEdges old = reader.merged.rows();
    while (from < to) {
      long count = Math.min(LONGEST_RUN, to - from);
      copy(old.sources(), sources, count);
      if (old.edgeIds().dataType() == ids.dataType()) {
        copy(old.edgeIds(), ids, count);
      } else {
        LongStream.range(0, count).forEach(i -> ids.setLong(written + i, 0, reader.id(from + i)));
      }
      if (timed) {
        copy(requireNonNull(reader.merged.times()), times, count);
      }
      from += count;
      written += count;
    }
  }

  private void copy(Tensor old, Tensor out, long count) {
    long size = out.dataType().bytes();
    MemorySegment.copy(old.segment(), from * size, out.segment(), written * size, count * size);
  }

  private Tensor table(DataType type, long rows) {
    return lease.allocateTable(Device.cpu(), type, rows, 1);
  }
}
