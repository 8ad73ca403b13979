package io.graphflux.internal.cpu;

import static jdk.incubator.vector.ByteVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Gathers rows of up to 16 vectors. The wait for memory sets the pace, and the fewer instructions a
 * row takes, the more rows are in flight. So the copy is written out: the JIT drops the steps that
 * never run. An inner loop or a helper method loses the whole gain over a plain copy per row.
 */
final class VectorGather {
  private static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_PREFERRED;
  private static final ByteOrder ORDER = ByteOrder.nativeOrder();
  private static final long WIDTH = BYTES.length();

  /** Short calls are compiled sooner, and better, than one long loop. */
  private static final int STEP = 512;

  private VectorGather() {}

  /** If a mapped file is cut short, a copy throws, but a vector access ends the JVM. */
  static boolean suits(MemorySegment table, long rowBytes, MemorySegment out) {
    return rowBytes >= WIDTH && rowBytes <= 16 * WIDTH && !table.isMapped() && !out.isMapped();
  }

  static void gather(
      MemorySegment table, long rowBytes, MemorySegment ids, long count, MemorySegment out) {
    for (long first = 0; first < count; first += STEP) {
      copy(table, rowBytes, ids, first, (int) Math.min(STEP, count - first), out);
    }
  }

  private static void copy(
      MemorySegment table,
      long rowBytes,
      MemorySegment ids,
      long first,
      int count,
      MemorySegment out) {
    long last = rowBytes - WIDTH;
    for (int i = 0; i < count; i++) {
      long from = ids.getAtIndex(Layouts.INT, first + i) * rowBytes;
      long to = (first + i) * rowBytes;
      fromMemorySegment(BYTES, table, from, ORDER).intoMemorySegment(out, to, ORDER);
      if (last > WIDTH) {
        fromMemorySegment(BYTES, table, from + WIDTH, ORDER)
            .intoMemorySegment(out, to + WIDTH, ORDER);
      }
      if (last > 2 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 2 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 2 * WIDTH, ORDER);
      }
      if (last > 3 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 3 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 3 * WIDTH, ORDER);
      }
      if (last > 4 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 4 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 4 * WIDTH, ORDER);
      }
      if (last > 5 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 5 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 5 * WIDTH, ORDER);
      }
      if (last > 6 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 6 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 6 * WIDTH, ORDER);
      }
      if (last > 7 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 7 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 7 * WIDTH, ORDER);
      }
      if (last > 8 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 8 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 8 * WIDTH, ORDER);
      }
      if (last > 9 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 9 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 9 * WIDTH, ORDER);
      }
      if (last > 10 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 10 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 10 * WIDTH, ORDER);
      }
      if (last > 11 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 11 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 11 * WIDTH, ORDER);
      }
      if (last > 12 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 12 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 12 * WIDTH, ORDER);
      }
      if (last > 13 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 13 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 13 * WIDTH, ORDER);
      }
      if (last > 14 * WIDTH) {
        fromMemorySegment(BYTES, table, from + 14 * WIDTH, ORDER)
            .intoMemorySegment(out, to + 14 * WIDTH, ORDER);
      }
      fromMemorySegment(BYTES, table, from + last, ORDER).intoMemorySegment(out, to + last, ORDER);
    }
  }
}
