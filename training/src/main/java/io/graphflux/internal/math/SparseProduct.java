package io.graphflux.internal.math;

import io.graphflux.internal.kernels.MathKernels.Transpose;
import io.graphflux.internal.math.RowSums.Terms;
import java.lang.foreign.MemorySegment;

/**
 * Multiplies by skipping the zeros of the left factor, as bag-of-words features invite. Whether it
 * is used follows from the numbers alone, never from the machine.
 */
final class SparseProduct {
  /** The share of non-zeros above which {@link Product#runDense} is faster. */
  private static final double MAX_DENSITY = 0.42;

  private static final int MIN_COLUMNS = 64;
  private static final int ROWS = 288;
  private static final int COLUMNS = 1536;

  /** Enough for a strip of the right factor to stay in the first-level cache. */
  private static final int SHALLOW = 96;

  /** For rows so empty that loading and storing their sums would be most of the work. */
  private static final int DEEP = 768;

  private final Product product;
  private final RowSums rowSums;
  private final int row;
  private final int rows;
  private final int column;
  private final int step;

  /** Between the rows' lists of terms. An odd number of cache lines spreads them over the cache. */
  private final int stride;

  private final float[] sums;
  private final float[] run;
  private final int[] ends;
  private final int[] positions;
  private final float[] weights;

  /** One block of the result, on the thread that will work it out. */
  private SparseProduct(Product product, int row, int rows, int column, RowSums rowSums, int step) {
    this.column = column;
    this.product = product;
    this.rowSums = rowSums;
    this.row = row;
    this.rows = rows;
    this.step = step;
    stride = step + 16;
    Scratch scratch = Scratch.get();
    sums = scratch.floats(2, rows * rowSums.columns());
    run = scratch.floats(3, Math.max(ROWS, step));
    ends = scratch.ints(1, ROWS);
    positions = scratch.ints(0, rows * stride);
    weights = scratch.floats(0, rows * stride);
  }

  /** Runs {@code product} if that pays, and says whether it did. */
  static boolean tryRun(Product product) {
    if (product.transpose() == Transpose.RIGHT) {
      return false;
    }
    int step = stepFor(product.left(), product.out().columns());
    if (step == 0) {
      return false;
    }
    product.forBlocks(
        ROWS,
        COLUMNS,
        1,
        (row, rows, column, columns) ->
            new SparseProduct(product, row, rows, column, new RowSums(columns), step).run());
    return true;
  }

  /** Whether {@code left} is empty enough, for a result with so many columns. */
  static boolean pays(Matrix left, int columns) {
    return stepFor(left, columns) > 0;
  }

  /** How much of the depth to take at a time, or 0 if a dense product is faster. */
  private static int stepFor(Matrix left, int columns) {
    if (columns < MIN_COLUMNS || left.size() == 0) {
      return 0;
    }
    double density = Sparsity.estimate(left.memory());
    if (density > MAX_DENSITY) {
      return 0;
    }
    return density < 0.08 ? DEEP : SHALLOW;
  }

  private void run() {
    Matrix out = product.out();
    int columns = rowSums.columns();
    for (int i = 0; i < rows; i++) {
      out.start(product.write(), out.index(row + i, column), sums, i * columns, columns);
    }
    for (int k = 0; k < product.depth(); k += step) {
      int depth = Math.min(step, product.depth() - k);
      if (product.transpose() == Transpose.LEFT) {
        listColumns(k, depth);
      } else {
        listRows(k, depth);
      }
      long rowBytes = 4L * product.right().columns();
      MemorySegment right = product.right().memory().asSlice(k * rowBytes, depth * rowBytes);
      for (int strip = 0; strip < rowSums.strips(); strip++) {
        if (step == DEEP) {
          add(new Terms(right, rowBytes, positions, weights), column + rowSums.first(strip), strip);
        } else {
          add(packed(right, rowBytes, depth, strip), 0, strip);
        }
      }
    }
    for (int i = 0; i < rows; i++) {
      out.write(out.index(row + i, column), sums, i * columns, columns);
    }
  }

  private Terms packed(MemorySegment right, long rowBytes, int depth, int strip) {
    long first = 4L * (column + rowSums.first(strip));
    long bytes = 4L * rowSums.width(strip);
    MemorySegment panel = Scratch.get().aligned(SHALLOW * bytes);
    for (int k = 0; k < depth; k++) {
      MemorySegment.copy(right, k * rowBytes + first, panel, k * bytes, bytes);
    }
    return new Terms(panel, bytes, positions, weights);
  }

  private void add(Terms terms, int from, int strip) {
    int first = rowSums.first(strip);
    int width = rowSums.width(strip);
    for (int i = 0; i < rows; i++) {
      RowSums.addStrip(
          terms, i * stride, ends[i], from, width, sums, i * rowSums.columns() + first);
    }
  }

  private void listRows(int k, int depth) {
    for (int i = 0; i < rows; i++) {
      product.left().read(product.left().index(row + i, k), run, 0, depth);
      ends[i] = listAcross(depth, i * stride);
    }
  }

  private void listColumns(int k, int depth) {
    for (int i = 0; i < rows; i++) {
      ends[i] = i * stride;
    }
    for (int position = 0; position < depth; position++) {
      product.left().read(product.left().index(k + position, row), run, 0, rows);
      listDown(position);
    }
  }

  // Both lists write every element and advance past the non-zeros: a branch would be mispredicted.
  private int listAcross(int depth, int at) {
    int end = at;
    for (int position = 0; position < depth; position++) {
      float value = run[position];
      positions[end] = position;
      weights[end] = value;
      end += Sparsity.isSet(value);
    }
    return end;
  }

  private void listDown(int position) {
    for (int i = 0; i < rows; i++) {
      float value = run[i];
      int end = ends[i];
      positions[end] = position;
      weights[end] = value;
      ends[i] = end + Sparsity.isSet(value);
    }
  }
}
