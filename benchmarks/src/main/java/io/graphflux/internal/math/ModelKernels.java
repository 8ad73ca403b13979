package io.graphflux.internal.math;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.DenseLayer;
import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Activation;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.Sum;
import io.graphflux.internal.memory.TensorLease;
import java.util.List;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** A square dense layer over 100 MB of rows, on one thread. {@code benchmarks/kernels} runs it. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the fields up.
public class ModelKernels {
  private static final int FLOATS = 25_000_000;

  @Param({"tuned", "plain"})
  public String form;

  @Param({"100", "256"})
  public int width;

  private final MathKernels math = MathKernels.on(Device.cpu());
  private final TensorLease lease = new TensorLease();
  private DenseLayer layer;
  private DenseLayer.Sums sums;
  private Tensor out;
  private Tensor slope;

  @Setup
  public void open() {
    int rows = FLOATS / width;
    layer =
        new DenseLayer(
            List.of(new DenseLayer.Term(pooled(rows), pooled(width))),
            pooled(1),
            Activation.GELU,
            Dropout.NONE);
    sums = new DenseLayer.Sums(List.of(new DenseLayer.TermSums(sum(rows), sum(width))), sum(1));
    out = pooled(rows);
    slope = pooled(rows);
    // The plain form multiplies its gradient by the slope in place, which must not wear it away.
    math.fill(slope, 1);
  }

  @TearDown
  public void close() {
    lease.close();
  }

  @Benchmark
  public void layer() {
    Parallel.forEachAlone(
        1,
        _ -> {
          if (form.equals("tuned")) {
            math.dense(layer, out, slope);
          } else {
            layer.forward(math, out, slope);
          }
        });
  }

  @Benchmark
  public void gradients() {
    try (TensorLease scratch = new TensorLease()) {
      Parallel.forEachAlone(
          1,
          _ -> {
            if (form.equals("tuned")) {
              math.denseGradients(layer, out, slope, sums, scratch);
            } else {
              layer.backward(math, out, slope, sums);
            }
          });
    }
  }

  private Sum sum(int rows) {
    return new Sum(pooled(rows), Write.REPLACE);
  }

  private Tensor pooled(int rows) {
    SplittableRandom random = new SplittableRandom(rows);
    float[] values = new float[rows * width];
    for (int i = 0; i < values.length; i++) {
      values[i] = random.nextFloat(-1, 1);
    }
    return lease.copy(Tensor.ofFloats(values).reshape(rows, width), Device.cpu());
  }
}
