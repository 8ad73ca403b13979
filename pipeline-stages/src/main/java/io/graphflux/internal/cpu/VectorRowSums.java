package io.graphflux.internal.cpu;

import static jdk.incubator.vector.FloatVector.fromMemorySegment;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;

/** {@link RowSums} four vectors at a time. The last ones run on into the next row, for nothing. */
final class VectorRowSums extends RowSums {
  private static final VectorSpecies<Float> FLOATS =
      FloatVector.SPECIES_PREFERRED.length() > PADDING / 4
          ? FloatVector.SPECIES_512
          : FloatVector.SPECIES_PREFERRED;
  private static final int LANES = FLOATS.length();
  private static final long BYTES = FLOATS.vectorByteSize();
  private static final ByteOrder ORDER = ByteOrder.nativeOrder();

  /** Typed as the parent, so that verifying a caller does not load this class. */
  static RowSums create() {
    return new VectorRowSums();
  }

  @Override
  public void add(MemorySegment rows, int columns, int first, int count, float[] sums) {
    long rowBytes = (long) columns * Float.BYTES;
    for (int column = 0; column < columns; column += 4 * LANES) {
      FloatVector a = FloatVector.fromArray(FLOATS, sums, column);
      FloatVector b = FloatVector.fromArray(FLOATS, sums, column + LANES);
      FloatVector c = FloatVector.fromArray(FLOATS, sums, column + 2 * LANES);
      FloatVector d = FloatVector.fromArray(FLOATS, sums, column + 3 * LANES);
      long start = first * rowBytes + (long) column * Float.BYTES;
      for (long at = start, end = start + count * rowBytes; at < end; at += rowBytes) {
        a = a.add(fromMemorySegment(FLOATS, rows, at, ORDER));
        b = b.add(fromMemorySegment(FLOATS, rows, at + BYTES, ORDER));
        c = c.add(fromMemorySegment(FLOATS, rows, at + 2 * BYTES, ORDER));
        d = d.add(fromMemorySegment(FLOATS, rows, at + 3 * BYTES, ORDER));
      }
      a.intoArray(sums, column);
      b.intoArray(sums, column + LANES);
      c.intoArray(sums, column + 2 * LANES);
      d.intoArray(sums, column + 3 * LANES);
    }
  }
}
