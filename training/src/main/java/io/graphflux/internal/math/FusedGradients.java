package io.graphflux.internal.math;

import static io.graphflux.internal.math.FloatOps.STRIDE;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.internal.kernels.DenseLayer;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.Sum;
import io.graphflux.internal.math.Tiles.Block;
import io.graphflux.internal.memory.TensorLease;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The gradients of a {@link FusedLayer}, in one pass. Its rows are cut into parts that follow from
 * their number alone. Each part has its own sums for the weights and the bias, and these are added
 * in order, so threads cannot change a bit.
 */
record FusedGradients(Matrix gradient, @Nullable Matrix slope, List<Term> terms, Matrix biasParts) {
  private static final int ROWS = Tiles.SIDE;
  private static final int PART_ROWS = 512;
  private static final int MIN_PARTS = 8;
  private static final int MAX_PARTS = 64;

  /** {@code turned} is the transpose of the weights as panels, if the input has a gradient. */
  record Term(Matrix input, @Nullable Sum inputSum, float[] turned, Matrix parts) {}

  static int partsOf(long rows) {
    return Integer.highestOneBit(Math.clamp(rows / PART_ROWS, MIN_PARTS, MAX_PARTS));
  }

  static void run(
      DenseLayer layer,
      Matrix gradient,
      @Nullable Matrix slope,
      DenseLayer.Sums sums,
      TensorLease lease) {
    int parts = partsOf(layer.rows());
    IntFunction<Matrix> space =
        rows ->
            new Matrix(
                lease.allocate(
                    Device.cpu(), DataType.FLOAT32, (long) parts * rows, layer.columns()));
    List<Term> terms = new ArrayList<>();
    for (int i = 0; i < layer.terms().size(); i++) {
      Matrix weights = new Matrix(layer.terms().get(i).weights());
      Sum inputSum = sums.terms().get(i).input();
      terms.add(
          new Term(
              new Matrix(layer.terms().get(i).input()),
              inputSum,
              inputSum == null ? new float[0] : turned(weights),
              space.apply(weights.rows())));
    }
    Matrix biasParts = space.apply(1);
    Parallel.forEach(parts, new FusedGradients(gradient, slope, terms, biasParts)::part);
    for (int i = 0; i < terms.size(); i++) {
      Elementwise.addParts(terms.get(i).parts(), sums.terms().get(i).weights());
    }
    Sum bias = sums.bias();
    if (bias != null) {
      Elementwise.addParts(biasParts, bias);
    }
  }

  private static float[] turned(Matrix weights) {
    float[] panels = new float[weights.columns() * Tiles.SIDE];
    Block.of(weights, 0, weights.rows()).packTurned(panels, Scratch.get().floats(0, Tiles.SHEET));
    return panels;
  }

  private void part(int part) {
    Scratch scratch = Scratch.get();
    float[] bent = scratch.floats(0, Tiles.SHEET);
    float[] rows = scratch.floats(1, Tiles.SHEET);
    float[] bias = new float[Tiles.SIDE];
    for (int i = 0; i < terms.size(); i++) {
      weightSums(i, part).start(Write.REPLACE, scratch.sheet(i));
    }
    int parts = biasParts.rows();
    int end = (int) (gradient.rows() * (part + 1L) / parts);
    for (long row = (long) gradient.rows() * part / parts; row < end; row += ROWS) {
      int count = (int) Math.min(ROWS, end - row);
      bend(row, count, bent, bias, scratch);
      for (int i = 0; i < terms.size(); i++) {
        add(terms.get(i), (int) row, count, bent, rows, scratch.sheet(i));
      }
    }
    for (int i = 0; i < terms.size(); i++) {
      weightSums(i, part).write(scratch.sheet(i));
    }
    Block.of(biasParts, part, 1).write(bias);
  }

  private Block weightSums(int term, int part) {
    int width = terms.get(term).input().columns();
    return Block.of(terms.get(term).parts(), part * width, width);
  }

  /** Writes the gradient times the slope to the sheet {@code bent}, and adds it to {@code bias}. */
  private void bend(long row, int rows, float[] bent, float[] bias, Scratch scratch) {
    int columns = gradient.columns();
    float[] values = scratch.floats(2, Elementwise.RUN + FloatOps.MAX_WIDTH);
    float[] slopes = scratch.floats(3, Elementwise.RUN + FloatOps.MAX_WIDTH);
    if (slope == null) {
      Arrays.fill(slopes, 0, Elementwise.RUN, 1);
    }
    int step = Elementwise.RUN / columns;
    for (int first = 0; first < rows; first += step) {
      int count = Math.min(step, rows - first);
      gradient.read((row + first) * columns, values, 0, count * columns);
      if (slope != null) {
        slope.read((row + first) * columns, slopes, 0, count * columns);
      }
      for (int i = 0; i < count; i++) {
        FloatOps.BEST.bend(values, slopes, i * columns, columns, bent, (first + i) * STRIDE, bias);
      }
    }
  }

  private void add(Term term, int row, int count, float[] bent, float[] rows, float[] weightSums) {
    int width = term.input().columns();
    Block.of(term.input(), row, count).read(rows);
    Tiles.multiplyTurned(rows, bent, weightSums, width, gradient.columns(), count);
    Sum sum = term.inputSum();
    if (sum != null) {
      Block out = Block.of(new Matrix(sum.tensor()), row, count);
      out.start(sum.write(), rows);
      Tiles.multiply(bent, term.turned(), rows, count, width, gradient.columns());
      out.write(rows);
    }
  }
}
