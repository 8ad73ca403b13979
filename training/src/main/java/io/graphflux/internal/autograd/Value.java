package io.graphflux.internal.autograd;

import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.Sum;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A float32 matrix on a {@link Tape}, and the gradient of the loss by it. */
public final class Value {
  private final Tensor tensor;
  private final @Nullable Supplier<Tensor> gradientSpace;
  private @Nullable Tensor gradient;

  /** Without {@code gradientSpace} the value is a constant. */
  Value(Tensor tensor, @Nullable Supplier<Tensor> gradientSpace) {
    this.tensor = tensor;
    this.gradientSpace = gradientSpace;
  }

  public Tensor tensor() {
    return tensor;
  }

  public int rows() {
    return (int) tensor.rows();
  }

  public int columns() {
    return tensor.columns();
  }

  /** Whether anything that is learned leads to this value. */
  public boolean needsGradient() {
    return gradientSpace != null;
  }

  /** The gradient so far, or null if nothing has contributed. */
  public @Nullable Tensor gradient() {
    return gradient;
  }

  /**
   * Where the caller must now contribute to the gradient, or null if this is a constant. The first
   * to contribute is told to replace, which saves zeroing.
   */
  public @Nullable Sum nextContribution() {
    if (gradient != null) {
      return new Sum(gradient, Write.ADD);
    }
    if (gradientSpace == null) {
      return null;
    }
    gradient = gradientSpace.get();
    return new Sum(gradient, Write.REPLACE);
  }

  /** Lets {@code kernel} make the {@link #nextContribution}, unless this is a constant. */
  public void contribute(BiConsumer<Tensor, Write> kernel) {
    Sum sum = nextContribution();
    if (sum != null) {
      kernel.accept(sum.tensor(), sum.write());
    }
  }
}
