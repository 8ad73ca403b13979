package io.graphflux.internal.math;

import io.graphflux.internal.math.RowSums.Terms;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * A strip of {@link RowSums}, a vector at a time. Sums are spelled out, since only locals stay in
 * registers. The property {@code graphflux.vectorBits} lets tests force a width.
 */
final class VectorRowSums {
  private static final VectorSpecies<Float> FLOATS =
      VectorSpecies.of(
          float.class,
          VectorShape.forBitSize(
              Integer.getInteger(
                  "graphflux.vectorBits",
                  Math.min(512, FloatVector.SPECIES_PREFERRED.vectorBitSize()))));
  static final int WIDTH = FLOATS.length();
  private static final long BYTES = FLOATS.vectorByteSize();
  private static final ByteOrder ORDER = ByteOrder.nativeOrder();

  private VectorRowSums() {}

  /** Adds terms {@code from} up to {@code to}, from {@code column} on, to eight vectors of sums. */
  static void addWide(Terms terms, int from, int to, int column, float[] sums, int at) {
    MemorySegment matrix = terms.matrix();
    int[] rows = terms.rows();
    float[] weights = terms.weights();
    long rowBytes = terms.rowBytes();
    FloatVector sum0 = FloatVector.fromArray(FLOATS, sums, at);
    FloatVector sum1 = FloatVector.fromArray(FLOATS, sums, at + WIDTH);
    FloatVector sum2 = FloatVector.fromArray(FLOATS, sums, at + 2 * WIDTH);
    FloatVector sum3 = FloatVector.fromArray(FLOATS, sums, at + 3 * WIDTH);
    FloatVector sum4 = FloatVector.fromArray(FLOATS, sums, at + 4 * WIDTH);
    FloatVector sum5 = FloatVector.fromArray(FLOATS, sums, at + 5 * WIDTH);
    FloatVector sum6 = FloatVector.fromArray(FLOATS, sums, at + 6 * WIDTH);
    FloatVector sum7 = FloatVector.fromArray(FLOATS, sums, at + 7 * WIDTH);
    for (int e = from; e < to; e++) {
      long row = rows[e] * rowBytes + 4L * column;
      FloatVector weight = FloatVector.broadcast(FLOATS, weights[e]);
      sum0 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row, ORDER), sum0);
      sum1 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + BYTES, ORDER), sum1);
      sum2 =
          weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 2 * BYTES, ORDER), sum2);
      sum3 =
          weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 3 * BYTES, ORDER), sum3);
      sum4 =
          weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4 * BYTES, ORDER), sum4);
      sum5 =
          weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 5 * BYTES, ORDER), sum5);
      sum6 =
          weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 6 * BYTES, ORDER), sum6);
      sum7 =
          weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 7 * BYTES, ORDER), sum7);
    }
    sum0.intoArray(sums, at);
    sum1.intoArray(sums, at + WIDTH);
    sum2.intoArray(sums, at + 2 * WIDTH);
    sum3.intoArray(sums, at + 3 * WIDTH);
    sum4.intoArray(sums, at + 4 * WIDTH);
    sum5.intoArray(sums, at + 5 * WIDTH);
    sum6.intoArray(sums, at + 6 * WIDTH);
    sum7.intoArray(sums, at + 7 * WIDTH);
  }

  /** As {@link #addWide}, for {@code count} sums: from four vectors to eight, whole or not. */
  static void addRagged(
      Terms terms, int from, int to, int column, int count, float[] sums, int at) {
    MemorySegment matrix = terms.matrix();
    int[] rows = terms.rows();
    float[] weights = terms.weights();
    long rowBytes = terms.rowBytes();
    // Vectors that would pass the end overlap instead, and work out the same bits where they do.
    int at1 = WIDTH;
    int at2 = 2 * WIDTH;
    int at3 = 3 * WIDTH;
    int at4 = Math.min(4 * WIDTH, count - WIDTH);
    int at5 = Math.min(5 * WIDTH, count - WIDTH);
    int at6 = Math.min(6 * WIDTH, count - WIDTH);
    int at7 = count - WIDTH;
    FloatVector sum0 = FloatVector.fromArray(FLOATS, sums, at);
    FloatVector sum1 = FloatVector.fromArray(FLOATS, sums, at + at1);
    FloatVector sum2 = FloatVector.fromArray(FLOATS, sums, at + at2);
    FloatVector sum3 = FloatVector.fromArray(FLOATS, sums, at + at3);
    FloatVector sum4 = FloatVector.fromArray(FLOATS, sums, at + at4);
    FloatVector sum5 = FloatVector.fromArray(FLOATS, sums, at + at5);
    FloatVector sum6 = FloatVector.fromArray(FLOATS, sums, at + at6);
    FloatVector sum7 = FloatVector.fromArray(FLOATS, sums, at + at7);
    for (int e = from; e < to; e++) {
      long row = rows[e] * rowBytes + 4L * column;
      FloatVector weight = FloatVector.broadcast(FLOATS, weights[e]);
      sum0 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row, ORDER), sum0);
      sum1 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4L * at1, ORDER), sum1);
      sum2 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4L * at2, ORDER), sum2);
      sum3 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4L * at3, ORDER), sum3);
      sum4 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4L * at4, ORDER), sum4);
      sum5 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4L * at5, ORDER), sum5);
      sum6 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4L * at6, ORDER), sum6);
      sum7 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4L * at7, ORDER), sum7);
    }
    sum0.intoArray(sums, at);
    sum1.intoArray(sums, at + at1);
    sum2.intoArray(sums, at + at2);
    sum3.intoArray(sums, at + at3);
    sum4.intoArray(sums, at + at4);
    sum5.intoArray(sums, at + at5);
    sum6.intoArray(sums, at + at6);
    sum7.intoArray(sums, at + at7);
  }

  /** As {@link #addRagged}, from one vector to four. */
  static void addNarrow(
      Terms terms, int from, int to, int column, int count, float[] sums, int at) {
    MemorySegment matrix = terms.matrix();
    int[] rows = terms.rows();
    float[] weights = terms.weights();
    long rowBytes = terms.rowBytes();
    int at1 = Math.min(WIDTH, count - WIDTH);
    int at2 = Math.min(2 * WIDTH, count - WIDTH);
    int at3 = count - WIDTH;
    FloatVector sum0 = FloatVector.fromArray(FLOATS, sums, at);
    FloatVector sum1 = FloatVector.fromArray(FLOATS, sums, at + at1);
    FloatVector sum2 = FloatVector.fromArray(FLOATS, sums, at + at2);
    FloatVector sum3 = FloatVector.fromArray(FLOATS, sums, at + at3);
    for (int e = from; e < to; e++) {
      long row = rows[e] * rowBytes + 4L * column;
      FloatVector weight = FloatVector.broadcast(FLOATS, weights[e]);
      sum0 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row, ORDER), sum0);
      sum1 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4L * at1, ORDER), sum1);
      sum2 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4L * at2, ORDER), sum2);
      sum3 = weight.fma(FloatVector.fromMemorySegment(FLOATS, matrix, row + 4L * at3, ORDER), sum3);
    }
    sum0.intoArray(sums, at);
    sum1.intoArray(sums, at + at1);
    sum2.intoArray(sums, at + at2);
    sum3.intoArray(sums, at + at3);
  }
}
