package io.graphflux.internal.math;

import static io.graphflux.internal.math.FloatOps.STRIDE;

import io.graphflux.internal.kernels.DenseLayer;
import io.graphflux.internal.math.Tiles.Block;
import java.util.Arrays;
import java.util.List;

/**
 * A {@link DenseLayer} in one pass over its rows, with the bits of the plain form. When a layer has
 * many rows and few columns, each further pass through memory costs a good part of its products.
 */
final class FusedLayer {
  private static final int MIN_ROWS = 2048;

  /** Each term takes a sheet of every thread's scratch space. */
  private static final int MAX_TERMS = 8;

  private static final int ROWS = 128;

  private FusedLayer() {}

  /** It follows from the numbers alone, never from the machine. */
  static boolean suits(DenseLayer layer) {
    return layer.rows() >= MIN_ROWS
        && layer.terms().size() <= MAX_TERMS
        && fitsBlock(layer.columns())
        && layer.terms().stream()
            .map(term -> new Matrix(term.input()))
            .allMatch(
                input -> fitsBlock(input.columns()) && !SparseProduct.pays(input, layer.columns()));
  }

  static void run(DenseLayer layer, Activator activator) {
    int rows = (int) layer.rows();
    int columns = layer.columns();
    List<Matrix> inputs = layer.terms().stream().map(term -> new Matrix(term.input())).toList();
    List<float[]> weights =
        layer.terms().stream().map(term -> packed(new Matrix(term.weights()))).toList();
    Parallel.forRanges(
        Math.ceilDiv(rows, ROWS),
        (long) ROWS * columns,
        (from, to) -> {
          Scratch scratch = Scratch.get();
          float[] input = scratch.floats(0, Tiles.SHEET);
          float[] sums = scratch.floats(1, Tiles.SHEET);
          for (long block = from; block < to; block++) {
            int row = (int) block * ROWS;
            int count = Math.min(ROWS, rows - row);
            Arrays.fill(sums, 0, count * STRIDE, 0);
            for (int term = 0; term < inputs.size(); term++) {
              Block.of(inputs.get(term), row, count).read(input);
              Tiles.multiply(
                  input, weights.get(term), sums, count, columns, inputs.get(term).columns());
            }
            finish(sums, row, count, columns, activator, scratch);
          }
        });
  }

  private static void finish(
      float[] sums, long row, int rows, int columns, Activator activator, Scratch scratch) {
    float[] values = scratch.floats(2, Elementwise.RUN);
    float[] slopes = scratch.floats(3, Elementwise.RUN);
    int step = Elementwise.RUN / columns;
    for (int first = 0; first < rows; first += step) {
      int count = Math.min(step, rows - first);
      for (int i = 0; i < count; i++) {
        System.arraycopy(sums, (first + i) * STRIDE, values, i * columns, columns);
      }
      activator.finish((row + first) * columns, count * columns, values, slopes);
    }
  }

  private static float[] packed(Matrix weights) {
    float[] panels = new float[weights.rows() * Tiles.SIDE];
    Block.of(weights, 0, weights.rows()).pack(panels, Scratch.get().floats(0, Tiles.SHEET));
    return panels;
  }

  private static boolean fitsBlock(int columns) {
    return columns > 0 && columns <= Tiles.SIDE;
  }
}
