package io.graphflux.internal.math;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.AdamStep;
import io.graphflux.internal.kernels.DenseLayer;
import io.graphflux.internal.kernels.Dropout;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.memory.Elements;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/** The CPU's {@link MathKernels}, found by {@link ServiceLoader}. */
public final class CpuMath implements MathKernels {
  @Override
  public void fill(Tensor out, float value) {
    Elementwise.fill(new Matrix(out), value);
  }

  @Override
  public void toFloat(Tensor in, Tensor out) {
    MemorySegment from = in.segment();
    MemorySegment into = out.segment();
    DataType type = in.dataType();
    Parallel.forRanges(
        in.rows() * in.columns(),
        1,
        (start, end) -> {
          for (long i = start; i < end; i++) {
            into.setAtIndex(JAVA_FLOAT, i, (float) Elements.getDouble(from, type, i));
          }
        });
  }

  @Override
  public void column(Tensor in, int column, Tensor out) {
    MemorySegment from = in.segment();
    MemorySegment into = out.segment();
    for (long row = 0; row < in.rows(); row++) {
      into.setAtIndex(JAVA_INT, row, from.getAtIndex(JAVA_INT, row * in.columns() + column));
    }
  }

  @Override
  public void scale(float factor, Tensor x, Tensor out, Write write) {
    Elementwise.scale(factor, new Matrix(x), new Matrix(out), write);
  }

  @Override
  public void multiply(Tensor a, Tensor b, Tensor out, Write write) {
    Elementwise.multiply(new Matrix(a), new Matrix(b), new Matrix(out), write);
  }

  @Override
  public void matmul(Tensor left, Tensor right, Transpose transpose, Tensor out, Write write) {
    Product product =
        new Product(new Matrix(left), new Matrix(right), transpose, new Matrix(out), write);
    if (!SparseProduct.tryRun(product)) {
      product.runDense();
    }
  }

  @Override
  public void activate(
      Tensor x,
      @Nullable Tensor bias,
      Activation activation,
      Dropout dropout,
      Tensor out,
      @Nullable Tensor slope) {
    Elementwise.activate(
        new Matrix(x),
        new Activator(optional(bias), activation, dropout, new Matrix(out), optional(slope)));
  }

  @Override
  public void dense(DenseLayer layer, Tensor out, @Nullable Tensor slope) {
    if (FusedLayer.suits(layer)) {
      FusedLayer.run(
          layer,
          new Activator(
              optional(layer.bias()),
              layer.activation(),
              layer.dropout(),
              new Matrix(out),
              optional(slope)));
    } else {
      layer.forward(this, out, slope);
    }
  }

  @Override
  public void denseGradients(
      DenseLayer layer,
      Tensor gradient,
      @Nullable Tensor slope,
      DenseLayer.Sums sums,
      TensorLease lease) {
    if (FusedLayer.suits(layer)) {
      FusedGradients.run(layer, new Matrix(gradient), optional(slope), sums, lease);
    } else {
      layer.backward(this, gradient, slope, sums);
    }
  }

  @Override
  public void columnSums(Tensor x, Tensor out, Write write) {
    Reductions.columnSums(new Matrix(x), new Matrix(out), write);
  }

  @Override
  public void addSum(Tensor x, boolean squared, Tensor total) {
    total.setFloat(0, 0, (float) (total.getFloat(0, 0) + Reductions.sum(new Matrix(x), squared)));
  }

  @Override
  public void sumRows(
      Tensor indptr, Tensor indices, @Nullable Tensor weights, Tensor x, Tensor out, Write write) {
    EdgeSums.write(indptr, indices, weights, new Matrix(x), new Matrix(out), write);
  }

  @Override
  public void meanWeights(Tensor indptr, Tensor out) {
    MemorySegment starts = indptr.segment();
    MemorySegment weights = out.segment();
    for (long row = 0; row < indptr.rows() - 1; row++) {
      int start = starts.getAtIndex(JAVA_INT, row);
      int end = starts.getAtIndex(JAVA_INT, row + 1);
      float weight = 1f / (end - start);
      for (int edge = start; edge < end; edge++) {
        weights.setAtIndex(JAVA_FLOAT, edge, weight);
      }
    }
  }

  /** A counting sort, filled from the back so that the ends of the groups become their starts. */
  @Override
  public Groups group(Tensor keys, int keyCount, TensorLease lease) {
    int count = (int) keys.rows();
    Groups groups =
        new Groups(
            lease.allocate(keys.device(), DataType.INT32, keyCount + 1L, 1),
            lease.allocate(keys.device(), DataType.INT32, count, 1));
    MemorySegment values = keys.segment();
    MemorySegment bounds = groups.indptr().segment().fill((byte) 0);
    MemorySegment positions = groups.positions().segment();
    for (int i = 0; i < count; i++) {
      int key = values.getAtIndex(JAVA_INT, i);
      bounds.setAtIndex(JAVA_INT, key, bounds.getAtIndex(JAVA_INT, key) + 1);
    }
    int total = 0;
    for (long key = 0; key <= keyCount; key++) {
      total += bounds.getAtIndex(JAVA_INT, key);
      bounds.setAtIndex(JAVA_INT, key, total);
    }
    for (int i = count - 1; i >= 0; i--) {
      int key = values.getAtIndex(JAVA_INT, i);
      int slot = bounds.getAtIndex(JAVA_INT, key) - 1;
      bounds.setAtIndex(JAVA_INT, key, slot);
      positions.setAtIndex(JAVA_INT, slot, i);
    }
    return groups;
  }

  @Override
  public void softmaxLoss(
      Tensor logits, Tensor labels, float scale, Tensor losses, Tensor gradient) {
    CrossEntropy.softmax(
        new Matrix(logits), new Ids(labels), scale, losses.segment(), new Matrix(gradient));
  }

  @Override
  public void sigmoidLoss(
      Tensor logits, Tensor targets, float scale, Tensor losses, Tensor gradient) {
    CrossEntropy.sigmoid(
        new Matrix(logits), targets.segment(), scale, losses.segment(), gradient.segment());
  }

  @Override
  public void adam(
      AdamStep step,
      @Nullable Tensor squaredNorm,
      Tensor gradient,
      Tensor values,
      Tensor mean,
      Tensor square) {
    float clip =
        squaredNorm == null
            ? 1
            : Math.min(1, step.maxNorm() / ((float) Math.sqrt(squaredNorm.getFloat(0, 0)) + 1e-6f));
    Elementwise.adam(
        step, clip, new Matrix(gradient), new Matrix(values), new Matrix(mean), new Matrix(square));
  }

  private static @Nullable Matrix optional(@Nullable Tensor tensor) {
    return tensor == null ? null : new Matrix(tensor);
  }
}
