package io.graphflux.internal.cpu;

import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.Picks;
import java.lang.foreign.MemorySegment;

/**
 * Adds rows of floats, each column in the rows' order. {@link VectorRowSums} gives the same bits.
 */
public class RowSums {
  /** The spare floats that the rows and the sums must have after their ends. */
  public static final int PADDING = 64;

  RowSums() {}

  public static RowSums fastest() {
    return Layouts.VECTORS ? VectorRowSums.create() : new RowSums();
  }

  /**
   * Writes each node's mean over its sources' rows straight from {@code table}, if that can be
   * done.
   */
  public static boolean tryMeans(Tensor table, Picks picks, Tensor out) {
    boolean suits = Layouts.VECTORS && VectorMeans.suits(table);
    if (suits) {
      VectorMeans.write(table, picks, out);
    }
    return suits;
  }

  /** Adds {@code count} rows, from row {@code first} on, to {@code sums}. */
  public void add(MemorySegment rows, int columns, int first, int count, float[] sums) {
    for (long row = first; row < first + count; row++) {
      for (int column = 0; column < columns; column++) {
        sums[column] += rows.getAtIndex(Layouts.FLOAT, row * columns + column);
      }
    }
  }
}
