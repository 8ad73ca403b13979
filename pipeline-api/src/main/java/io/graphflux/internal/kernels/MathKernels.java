package io.graphflux.internal.kernels;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.TensorLease;
import org.jspecify.annotations.Nullable;

/**
 * What a device computes for models. Tensors are float32 unless stated, on the device, and may have
 * no rows; callers have checked their shapes. Work runs in the order of the calls.
 *
 * <p>Each device takes its sums in one fixed order, so that it repeats its own results bit for bit.
 * Two devices agree up to rounding, and exactly on {@link #group} and on what {@link Dropout}
 * drops.
 */
public interface MathKernels {
  static MathKernels on(Device device) {
    return Backend.of(device).kernels(MathKernels.class);
  }

  /** Which factor of a product is read transposed. */
  enum Transpose {
    NEITHER,
    LEFT,
    RIGHT
  }

  /**
   * Whether a result replaces what its tensor held, which is then never read, or is added to it.
   */
  enum Write {
    REPLACE,
    ADD
  }

  /** A function of one number. {@code GELU} is {@code x} times the normal CDF of {@code x}. */
  enum Activation {
    IDENTITY,
    RELU,
    ELU,
    GELU
  }

  /**
   * Positions sorted by key.
   *
   * @param indptr int32: the positions of key {@code k} are from {@code indptr[k]} up to {@code
   *     indptr[k + 1]}
   * @param positions int32, ascending within each key
   */
  record Groups(Tensor indptr, Tensor positions) {}

  /** Sets every element. */
  void fill(Tensor out, float value);

  /** Converts elements of any type to float32. */
  void toFloat(Tensor in, Tensor out);

  /** {@code out[i] = in[i][column]}, for int32. */
  void column(Tensor in, int column, Tensor out);

  /** {@code factor * x}. It may be in place. */
  void scale(float factor, Tensor x, Tensor out, Write write);

  /** The product of {@code a} and {@code b}, element by element. It may be in place. */
  void multiply(Tensor a, Tensor b, Tensor out, Write write);

  /** The matrix product. The shared dimension may be 0, which gives zeros. */
  void matmul(Tensor left, Tensor right, Transpose transpose, Tensor out, Write write);

  /**
   * {@code out = dropout(activation(x + bias))}, where {@code out} may be {@code x}.
   *
   * @param bias one row, added to each row
   * @param slope receives the derivative of each element of {@code out} by that of {@code x}
   */
  void activate(
      Tensor x,
      @Nullable Tensor bias,
      Activation activation,
      Dropout dropout,
      Tensor out,
      @Nullable Tensor slope);

  /** Works out {@code layer}. {@code slope} is as for {@link #activate}, if the layer bends. */
  default void dense(DenseLayer layer, Tensor out, @Nullable Tensor slope) {
    layer.forward(this, out, slope);
  }

  /**
   * Carries the {@code gradient} of a layer's result, which may be overwritten, to {@code sums}.
   *
   * @param lease gives work space
   */
  default void denseGradients(
      DenseLayer layer,
      Tensor gradient,
      @Nullable Tensor slope,
      DenseLayer.Sums sums,
      TensorLease lease) {
    layer.backward(this, gradient, slope, sums);
  }

  /** The sum of the rows of {@code x}, as one row. */
  void columnSums(Tensor x, Tensor out, Write write);

  /** Adds the elements of {@code x}, or their squares, to the one element of {@code total}. */
  void addSum(Tensor x, boolean squared, Tensor total);

  /**
   * Row {@code i} of the result is the sum of {@code weights[e] * x[indices[e]]} for {@code e} from
   * {@code indptr[i]} up to {@code indptr[i + 1]}. Both are int32; absent weights are 1.
   */
  void sumRows(
      Tensor indptr, Tensor indices, @Nullable Tensor weights, Tensor x, Tensor out, Write write);

  /** The weights with which {@link #sumRows} takes means: 1 over the length of each edge's row. */
  void meanWeights(Tensor indptr, Tensor out);

  /** A stable sort of the positions of the int32 {@code keys}, which are below {@code keyCount}. */
  Groups group(Tensor keys, int keyCount, TensorLease lease);

  /**
   * For each row, {@code scale} times the cross-entropy of its softmax, and that loss's gradient.
   *
   * @param labels int32 or int64. A negative one gives zero loss and gradient. One past the last
   *     column is refused, or gives a NaN loss on a device that cannot refuse; it is never read.
   * @param losses one element per row
   */
  void softmaxLoss(Tensor logits, Tensor labels, float scale, Tensor losses, Tensor gradient);

  /**
   * For each element, {@code scale} times the binary cross-entropy of its sigmoid, and that loss's
   * gradient. All four tensors have the same size. A target outside 0 to 1 is refused, or gives a
   * NaN loss on a device that cannot refuse.
   */
  void sigmoidLoss(Tensor logits, Tensor targets, float scale, Tensor losses, Tensor gradient);

  /**
   * Applies {@code step} to {@code values} and to their moments {@code mean} and {@code square}.
   *
   * @param squaredNorm one element: the sum of squares of all gradients, if they are to be clipped
   */
  void adam(
      AdamStep step,
      @Nullable Tensor squaredNorm,
      Tensor gradient,
      Tensor values,
      Tensor mean,
      Tensor square);
}
