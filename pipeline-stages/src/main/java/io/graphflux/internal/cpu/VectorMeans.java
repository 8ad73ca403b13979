package io.graphflux.internal.cpu;

import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.Picks;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Averages rows straight from a loaded table, with the bits of {@link RowSums}, which is a tenth to
 * a quarter slower at it. It is written out for the reasons given in {@link VectorGather}. A call
 * per node loses most of the gain as well.
 */
final class VectorMeans {
  private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
  private static final long BYTES = FLOATS.vectorByteSize();
  private static final ByteOrder ORDER = ByteOrder.nativeOrder();

  /** Nodes per call: few, so that a wide row's later strips find it in the cache. */
  private static final int STEP = 8;

  private VectorMeans() {}

  /** If a mapped file is cut short, a vector access ends the JVM. */
  static boolean suits(Tensor table) {
    return table.dataType() == DataType.FLOAT32
        && table.columns() >= FLOATS.length()
        && !table.segment().isMapped();
  }

  static void write(Tensor table, Picks picks, Tensor out) {
    MemorySegment rows = table.segment();
    MemorySegment indptr = picks.indptr().segment();
    MemorySegment sources = picks.sources().ids().segment();
    MemorySegment means = out.segment();
    long rowBytes = (long) table.columns() * Float.BYTES;
    for (long first = 0; first < out.rows(); first += STEP) {
      int end = (int) Math.min(out.rows(), first + STEP);
      for (long at = 0; at < rowBytes; at += 8 * BYTES) {
        strip(rows, rowBytes, at, indptr, sources, (int) first, end, means);
      }
    }
  }

  /**
   * Up to eight vectors, from byte {@code at} of each row on. The last one overlaps earlier columns
   * instead of passing the row's end, and gives them the same bits.
   */
  private static void strip(
      MemorySegment table,
      long rowBytes,
      long at,
      MemorySegment indptr,
      MemorySegment sources,
      int firstNode,
      int endNode,
      MemorySegment out) {
    long last = Math.min(rowBytes - at - BYTES, 7 * BYTES);
    for (int node = firstNode; node < endNode; node++) {
      int firstEdge = indptr.getAtIndex(Layouts.INT, node);
      int endEdge = indptr.getAtIndex(Layouts.INT, node + 1L);
      FloatVector sum0 = FloatVector.zero(FLOATS);
      FloatVector sum1 = FloatVector.zero(FLOATS);
      FloatVector sum2 = FloatVector.zero(FLOATS);
      FloatVector sum3 = FloatVector.zero(FLOATS);
      FloatVector sum4 = FloatVector.zero(FLOATS);
      FloatVector sum5 = FloatVector.zero(FLOATS);
      FloatVector sum6 = FloatVector.zero(FLOATS);
      FloatVector sum7 = FloatVector.zero(FLOATS);
      for (int edge = firstEdge; edge < endEdge; edge++) {
        long row = sources.getAtIndex(Layouts.INT, edge) * rowBytes + at;
        if (last > 0) {
          sum0 = sum0.add(fromMemorySegment(FLOATS, table, row, ORDER));
        }
        if (last > BYTES) {
          sum1 = sum1.add(fromMemorySegment(FLOATS, table, row + BYTES, ORDER));
        }
        if (last > 2 * BYTES) {
          sum2 = sum2.add(fromMemorySegment(FLOATS, table, row + 2 * BYTES, ORDER));
        }
        if (last > 3 * BYTES) {
          sum3 = sum3.add(fromMemorySegment(FLOATS, table, row + 3 * BYTES, ORDER));
        }
        if (last > 4 * BYTES) {
          sum4 = sum4.add(fromMemorySegment(FLOATS, table, row + 4 * BYTES, ORDER));
        }
        if (last > 5 * BYTES) {
          sum5 = sum5.add(fromMemorySegment(FLOATS, table, row + 5 * BYTES, ORDER));
        }
        if (last > 6 * BYTES) {
          sum6 = sum6.add(fromMemorySegment(FLOATS, table, row + 6 * BYTES, ORDER));
        }
        sum7 = sum7.add(fromMemorySegment(FLOATS, table, row + last, ORDER));
      }
      float count = Math.max(1, endEdge - firstEdge);
      long to = node * rowBytes + at;
      if (last > 0) {
        sum0.div(count).intoMemorySegment(out, to, ORDER);
      }
      if (last > BYTES) {
        sum1.div(count).intoMemorySegment(out, to + BYTES, ORDER);
      }
      if (last > 2 * BYTES) {
        sum2.div(count).intoMemorySegment(out, to + 2 * BYTES, ORDER);
      }
      if (last > 3 * BYTES) {
        sum3.div(count).intoMemorySegment(out, to + 3 * BYTES, ORDER);
      }
      if (last > 4 * BYTES) {
        sum4.div(count).intoMemorySegment(out, to + 4 * BYTES, ORDER);
      }
      if (last > 5 * BYTES) {
        sum5.div(count).intoMemorySegment(out, to + 5 * BYTES, ORDER);
      }
      if (last > 6 * BYTES) {
        sum6.div(count).intoMemorySegment(out, to + 6 * BYTES, ORDER);
      }
      sum7.div(count).intoMemorySegment(out, to + last, ORDER);
    }
  }
}
