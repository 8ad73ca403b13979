package io.graphflux.internal.autograd;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.memory.DenseTensor;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * A factor and a shift for each column, as the two rows of {@code table}. They are saved with the
 * weights, but come from the data's mean and deviation, not from gradients. Both start at 0.
 */
public record Affine(Tensor table) {
  public static Affine add(Parameters parameters, String name, int columns) {
    return new Affine(parameters.addWeights(name, 2, columns, Init.ZEROS));
  }

  /**
   * Each column's standard deviation, or 1 if it has none, and then each one's mean. NaN is left
   * out.
   */
  public static float[] moments(List<Tensor> hostRows, int columns) {
    float[] moments = new float[2 * columns];
    for (int i = 0; i < columns; i++) {
      int column = i;
      Supplier<DoubleStream> values =
          () ->
              hostRows.stream()
                  .flatMapToDouble(
                      rows ->
                          LongStream.range(0, rows.rows())
                              .mapToDouble(row -> rows.getFloat(row, column)))
                  .filter(Double::isFinite);
      double mean = values.get().average().orElse(0);
      float deviation =
          (float) Math.sqrt(values.get().map(x -> (x - mean) * (x - mean)).average().orElse(0));
      moments[column] = deviation >= Float.MIN_NORMAL ? deviation : 1;
      moments[columns + column] = (float) mean;
    }
    return moments;
  }

  /** Takes the factors, and then the shifts. */
  public void set(float[] values) {
    DenseTensor.of(table).copyFrom(Tensor.ofFloats(values).reshape(2, table.columns()));
  }

  /** {@code x * factor + shift}, as a constant. */
  public Value apply(Tape tape, Value x) {
    if (x.columns() != table.columns()) {
      throw Checks.refuse(
          "a feature has %d columns, and the model was built for %d; give it the same columns",
          x.columns(), table.columns());
    }
    Tensor out = Ops.outer(tape, tape.filled(x.rows(), 1, 1), table.slice(0, 1));
    tape.math().multiply(out, x.tensor(), out, Write.REPLACE);
    tape.math().activate(out, table.slice(1, 1), Activation.IDENTITY, Dropout.NONE, out, null);
    return tape.constant(out);
  }
}
