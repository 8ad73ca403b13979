package io.graphflux.internal.cuda.kernels;

import static io.graphflux.internal.cuda.work.Work.written;

import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.Span;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.kernels.AdamStep;
import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.memory.TensorLease;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@link MathKernels} in the model's stream. None of them waits for the GPU. */
public record CudaMathKernels(Gpu gpu, Products products) implements MathKernels {
  /** The terms that one thread adds in each round of a long sum. */
  private static final int FOLD = 64;

  @Override
  public void fill(Tensor out, float value) {
    gpu.launch("fillFloats", size(out), value, written(out));
  }

  @Override
  @SuppressWarnings(
      "EnumOrdinal") // elementwise.cuh lists the same constants, and a test tries each.
  public void toFloat(Tensor in, Tensor out) {
    gpu.launch("toFloats", size(out), in, in.dataType().ordinal(), written(out));
  }

  @Override
  public void column(Tensor in, int column, Tensor out) {
    gpu.launch("takeColumn", size(out), in, in.columns(), column, written(out));
  }

  @Override
  public void scale(float factor, Tensor x, Tensor out, Write write) {
    gpu.launch("scaleFloats", size(out), factor, x, write == Write.ADD, written(out));
  }

  @Override
  public void multiply(Tensor a, Tensor b, Tensor out, Write write) {
    gpu.launch("multiplyFloats", size(out), a, b, write == Write.ADD, written(out));
  }

  @Override
  public void matmul(Tensor left, Tensor right, Transpose transpose, Tensor out, Write write) {
    products.multiply(left, right, transpose, out, write == Write.ADD);
  }

  @Override
  @SuppressWarnings("EnumOrdinal") // As in toFloat.
  public void activate(
      Tensor x,
      @Nullable Tensor bias,
      Activation activation,
      Dropout dropout,
      Tensor out,
      @Nullable Tensor slope) {
    gpu.launch(
        "activate",
        size(out),
        x,
        bias,
        activation.ordinal(),
        List.of(dropout.key(), dropout.threshold(), dropout.scale()),
        written(out),
        written(slope));
  }

  @Override
  public void columnSums(Tensor x, Tensor out, Write write) {
    fold(x, false, out, write);
  }

  @Override
  public void addSum(Tensor x, boolean squared, Tensor total) {
    fold(x, squared, total, Write.ADD);
  }

  @Override
  public void sumRows(
      Tensor indptr, Tensor indices, @Nullable Tensor weights, Tensor x, Tensor out, Write write) {
    boolean add = write == Write.ADD;
    gpu.launch(
        "sumRows", size(out), indptr, indices, weights, 1, x, out.columns(), add, written(out));
  }

  @Override
  public void meanWeights(Tensor indptr, Tensor out) {
    gpu.launch("meanWeights", size(out), indptr, written(out));
  }

  @Override
  public MathKernels.Groups group(Tensor keys, int keyCount, TensorLease lease) {
    MathKernels.Groups groups =
        new MathKernels.Groups(gpu.ints(lease, keyCount + 1L), gpu.ints(lease, size(keys)));
    try (Work work = gpu.beginModel("group")) {
      work.launch("checkIds", size(keys), work.ids(keys), keyCount);
      Scans.Sorted sorted = Scans.sort(work, work.read(keys), keyCount);
      work.copy(sorted.positions(), work.write(groups.positions()));
      work.launch("findGroups", keyCount + 1L, sorted.keys(), written(groups.indptr()));
    }
    return groups;
  }

  @Override
  public void softmaxLoss(
      Tensor logits, Tensor labels, float scale, Tensor losses, Tensor gradient) {
    try (Work work = gpu.beginModel("softmaxLoss")) {
      work.launch(
          "softmaxLoss",
          logits.rows() * Work.WARP,
          logits,
          logits.columns(),
          work.ids(labels),
          scale,
          written(losses),
          written(gradient));
    }
  }

  @Override
  public void sigmoidLoss(
      Tensor logits, Tensor targets, float scale, Tensor losses, Tensor gradient) {
    gpu.launch(
        "sigmoidLoss", size(logits), logits, targets, scale, written(losses), written(gradient));
  }

  @Override
  public void adam(
      AdamStep step,
      @Nullable Tensor squaredNorm,
      Tensor gradient,
      Tensor values,
      Tensor mean,
      Tensor square) {
    List<Float> constants =
        List.of(
            step.stepSize(),
            step.rootCorrection(),
            step.beta1(),
            step.beta2(),
            step.epsilon(),
            step.weightDecay(),
            step.maxNorm());
    gpu.launch(
        "adam",
        size(values),
        constants,
        squaredNorm,
        gradient,
        written(values),
        written(mean),
        written(square));
  }

  static long size(Tensor tensor) {
    return tensor.rows() * tensor.columns();
  }

  /** Reads {@code x} as rows of the size of {@code out}, and sums them in a tree of fixed shape. */
  private void fold(Tensor x, boolean squared, Tensor out, Write write) {
    long width = size(out);
    try (Work work = gpu.beginModel("sum")) {
      Span terms = work.read(x);
      boolean square = squared;
      for (long rows = size(x) / Math.max(1, width); rows > FOLD; square = false) {
        rows = Math.ceilDiv(rows, FOLD);
        Span sums = work.scratch(rows * width, Float.BYTES);
        work.launch("fold", rows * width, terms, square, false, sums);
        terms = sums;
      }
      work.launch("fold", width, terms, square, write == Write.ADD, written(out));
    }
  }
}
