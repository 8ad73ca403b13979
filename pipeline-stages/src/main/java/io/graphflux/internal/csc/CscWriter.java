package io.graphflux.internal.csc;

import io.graphflux.errors.Checks;
import io.graphflux.internal.files.Positioned;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.channels.FileChannel;
import java.util.stream.IntStream;

/**
 * Writes the CSC arrays of an edge file of any size within a memory budget.
 *
 * <p>One pass counts, a second deals each edge to the place in the output where its bucket will end
 * up, and then each bucket is sorted there. So the only scratch space on disk is 4 bytes an edge.
 * Half the budget buffers the dealing and half holds a bucket; nothing is mapped.
 */
public final class CscWriter {
  /** The smallest budget. */
  public static final long LEAST_BUDGET = 16 << 20;

  /** The histogram, the bucket table and the read buffers. */
  private static final long FIXED_BYTES = 8 << 20;

  private static final int BUFFERED_BYTES_PER_EDGE = 2 * Long.BYTES;
  private static final int MOST_BUFFERED_EDGES = 4096;

  private final EdgeFile edges;
  private final Buckets buckets;
  private final CscLayout layout;
  private final SectionIo io;
  private final int depth;

  /** Per bucket, {@code depth} pairs of (source and destination, edge id). */
  private final long[] buffered;

  private final int[] filled;
  private final long[] written;
  private final long[] column;
  private long nextId;

  private CscWriter(EdgeFile edges, Buckets buckets, SectionIo io, long bufferBytes) {
    this.edges = edges;
    this.buckets = buckets;
    this.io = io;
    layout = new CscLayout(edges.destinationCount(), buckets.edgeCount());
    long affordable = bufferBytes / BUFFERED_BYTES_PER_EDGE / buckets.count();
    depth = Math.clamp(Math.min(affordable, buckets.edgeCount()), 1, MOST_BUFFERED_EDGES);
    buffered = new long[2 * depth * buckets.count()];
    filled = new int[buckets.count()];
    written = buckets.firstEdge().clone();
    column = new long[depth];
  }

  static long budgetToSort(long edgeCount) {
    return FIXED_BYTES + 2 * BucketSorter.BYTES_PER_EDGE * edgeCount;
  }

  /** Fills all of an empty file but its header. */
  static CscLayout write(EdgeFile edges, FileChannel file, long budget) throws IOException {
    long half = (budget - FIXED_BYTES) / 2;
    Buckets buckets = Buckets.plan(edges, half);
    try (Arena arena = Arena.ofConfined()) {
      CscWriter writer = new CscWriter(edges, buckets, new SectionIo(file, arena), half);
      // Sets the length, which leaves indptr[0] and the padding as zeros.
      Positioned.write(file, writer.layout.fileBytes() - 1, arena.allocate(1));
      writer.deal();
      writer.sort();
      file.truncate(writer.layout.fileBytes());
      return writer.layout;
    }
  }

  private void deal() throws IOException {
    edges.scan(this::buffer);
    for (int bucket = 0; bucket < buckets.count(); bucket++) {
      flush(bucket);
    }
    if (nextId != layout.edges()) {
      throw changed(edges);
    }
  }

  private void buffer(int[] sources, int[] destinations, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      int bucket = buckets.of(destinations[i]);
      int at = 2 * (bucket * depth + filled[bucket]);
      buffered[at] = (long) sources[i] << Integer.SIZE | destinations[i];
      buffered[at + 1] = nextId++;
      if (++filled[bucket] == depth) {
        flush(bucket);
      }
    }
  }

  private void flush(int bucket) throws IOException {
    if (written[bucket] + filled[bucket] > buckets.firstEdge()[bucket + 1]) {
      throw changed(edges);
    }
    flushColumn(bucket, layout.indices(), 0, Integer.SIZE);
    flushColumn(bucket, layout.scratch(), 0, 0);
    flushColumn(bucket, layout.edgeIds(), 1, 0);
    written[bucket] += filled[bucket];
    filled[bucket] = 0;
  }

  private void flushColumn(int bucket, CscLayout.Section section, int word, int shift)
      throws IOException {
    int count = filled[bucket];
    for (int i = 0; i < count; i++) {
      column[i] = buffered[2 * (bucket * depth + i) + word] >>> shift;
    }
    io.write(section, written[bucket], column, count);
  }

  private void sort() throws IOException {
    int capacity = IntStream.range(0, buckets.count()).map(buckets::size).max().orElse(0);
    BucketSorter sorter = new BucketSorter(io, layout, edges.sourceCount(), capacity);
    int[] firstNode = buckets.firstNode();
    for (int b = 0; b < buckets.count(); b++) {
      sorter.sort(
          firstNode[b], firstNode[b + 1] - firstNode[b], buckets.firstEdge()[b], buckets.size(b));
    }
  }

  static IllegalArgumentException changed(EdgeFile edges) {
    return Checks.refuse(
        "%s changed while it was read; open the data set again once it is complete", edges.path());
  }
}
