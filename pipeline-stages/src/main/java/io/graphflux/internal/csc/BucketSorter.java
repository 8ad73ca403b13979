package io.graphflux.internal.csc;

import java.io.IOException;
import java.util.Arrays;

/**
 * Sorts the edges of one bucket in place in the file, by destination, source and edge id, and
 * writes its part of indptr. The edges arrive in id order and the radix sort is stable, so ids need
 * no pass of their own.
 */
final class BucketSorter {
  static final int BYTES_PER_EDGE = 4 * Long.BYTES;

  private static final int MOST_DIGIT_BITS = 12;

  private final SectionIo io;
  private final CscLayout layout;
  private final int sourceBits;
  private final long[] offsets = new long[1 << 14];
  private final int[] counts = new int[1 << MOST_DIGIT_BITS];
  private long[] keys;
  private long[] ids;
  private long[] spareKeys;
  private long[] spareIds;

  BucketSorter(SectionIo io, CscLayout layout, int sourceCount, int capacity) {
    this.io = io;
    this.layout = layout;
    this.sourceBits = bitsFor(sourceCount);
    keys = new long[capacity];
    ids = new long[capacity];
    spareKeys = new long[capacity];
    spareIds = new long[capacity];
  }

  /** The bits needed for the numbers below {@code count}. */
  static int bitsFor(int count) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(0, count - 1));
  }

  void sort(int firstNode, int nodes, long position, int count) throws IOException {
    io.read(layout.indices(), position, keys, count);
    io.read(layout.scratch(), position, spareKeys, count);
    io.read(layout.edgeIds(), position, ids, count);
    for (int i = 0; i < count; i++) {
      keys[i] |= (spareKeys[i] - firstNode) << sourceBits;
    }
    int keyBits = sourceBits + bitsFor(nodes);
    int digitBits = Math.ceilDiv(keyBits, Math.max(1, Math.ceilDiv(keyBits, MOST_DIGIT_BITS)));
    for (int shift = 0; shift < keyBits; shift += digitBits) {
      sortByDigit(count, shift, (1 << digitBits) - 1);
    }
    writeRowEnds(firstNode, nodes, position, count);
    for (int i = 0; i < count; i++) {
      keys[i] &= (1L << sourceBits) - 1;
    }
    io.write(layout.indices(), position, keys, count);
    io.write(layout.edgeIds(), position, ids, count);
  }

  private void sortByDigit(int count, int shift, int mask) {
    long[] fromKeys = keys;
    long[] fromIds = ids;
    long[] toKeys = spareKeys;
    long[] toIds = spareIds;
    Arrays.fill(counts, 0);
    for (int i = 0; i < count; i++) {
      counts[(int) (fromKeys[i] >>> shift) & mask]++;
    }
    int start = 0;
    for (int digit = 0; digit <= mask; digit++) {
      int size = counts[digit];
      counts[digit] = start;
      start += size;
    }
    for (int i = 0; i < count; i++) {
      int to = counts[(int) (fromKeys[i] >>> shift) & mask]++;
      toKeys[to] = fromKeys[i];
      toIds[to] = fromIds[i];
    }
    keys = toKeys;
    ids = toIds;
    spareKeys = fromKeys;
    spareIds = fromIds;
  }

  private void writeRowEnds(int firstNode, int nodes, long position, int count) throws IOException {
    int edge = 0;
    for (long done = 0; done < nodes; done += offsets.length) {
      int step = (int) Math.min(offsets.length, nodes - done);
      for (int i = 0; i < step; i++) {
        while (edge < count && keys[edge] >>> sourceBits == done + i) {
          edge++;
        }
        offsets[i] = position + edge;
      }
      io.write(layout.indptr(), firstNode + done + 1, offsets, step);
    }
  }
}
