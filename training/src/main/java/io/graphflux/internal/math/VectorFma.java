package io.graphflux.internal.math;

import static jdk.incubator.vector.VectorOperators.D2F;
import static jdk.incubator.vector.VectorOperators.F2D;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** {@link Fma#addRow}, a vector at a time. Each method says how many elements it has done. */
final class VectorFma {
  private static final VectorSpecies<Float> FLOATS = floats(RowSums.LANES);
  private static final VectorSpecies<Float> HALF = floats(RowSums.LANES / 2);
  private static final VectorSpecies<Double> DOUBLES = FLOATS.withLanes(double.class);

  /** Brings the least float to 29 bits above the least double, so that all have 29 to spare. */
  private static final double ALIGN = 0x1p-896;

  private static final long SPARE_BITS = (1L << 29) - 1;
  private static final long HALFWAY = 1L << 28;

  private VectorFma() {}

  static int addExactly(float factor, float[] row, int at, float[] sums, int to, int count) {
    int end = FLOATS.loopBound(count);
    for (int j = 0; j < end; j += FLOATS.length()) {
      FloatVector.fromArray(FLOATS, row, at + j)
          .mul(factor)
          .add(FloatVector.fromArray(FLOATS, sums, to + j))
          .intoArray(sums, to + j);
    }
    return end;
  }

  /** Stops at the first vector with a sum that lies halfway between two floats. */
  static int add(float factor, float[] row, int at, float[] sums, int to, int count) {
    DoubleVector factors = DoubleVector.broadcast(DOUBLES, factor);
    int end = HALF.loopBound(count);
    for (int j = 0; j < end; j += HALF.length()) {
      DoubleVector sum =
          factors
              .mul(FloatVector.fromArray(HALF, row, at + j).convertShape(F2D, DOUBLES, 0))
              .add(FloatVector.fromArray(HALF, sums, to + j).convertShape(F2D, DOUBLES, 0));
      if (sum.mul(ALIGN).reinterpretAsLongs().and(SPARE_BITS).eq(HALFWAY).anyTrue()) {
        return j;
      }
      ((FloatVector) sum.convertShape(D2F, HALF, 0)).intoArray(sums, to + j);
    }
    return end;
  }

  private static VectorSpecies<Float> floats(int lanes) {
    return VectorSpecies.of(float.class, VectorShape.forBitSize(Float.SIZE * lanes));
  }
}
