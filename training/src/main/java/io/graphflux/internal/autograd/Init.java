package io.graphflux.internal.autograd;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Hash;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;

/** How a matrix starts: each element is {@code centre} plus a uniform draw within {@code bound}. */
public record Init(float centre, float bound) {
  public static final Init ZEROS = new Init(0, 0);

  /** PyTorch's default for the weights and the bias of a linear layer. */
  public static Init fanIn(int inputs) {
    return new Init(0, (float) (1 / Math.sqrt(Math.max(1, inputs))));
  }

  /** He's, which keeps the size of the signal through a rectifier. */
  public static Init he(int inputs) {
    return he(inputs, 1);
  }

  /** He's for a map whose result is one of {@code terms} in a sum. */
  public static Init he(int inputs, int terms) {
    return new Init(0, (float) Math.sqrt(6.0 / terms / Math.max(1, inputs)));
  }

  /** Glorot and Bengio's, which keeps the variance in both directions. */
  public static Init glorot(int inputs, int outputs) {
    return new Init(0, (float) Math.sqrt(6.0 / (inputs + outputs)));
  }

  /** Fills {@code tensor}, on any device, with the draws under {@code key}. */
  public void fill(Tensor tensor, long key) {
    try (TensorLease lease = new TensorLease()) {
      Tensor host = lease.allocate(Device.cpu(), DataType.FLOAT32, tensor.rows(), tensor.columns());
      MemorySegment elements = host.segment();
      long count = tensor.rows() * tensor.columns();
      for (long i = 0; i < count; i++) {
        elements.setAtIndex(
            JAVA_FLOAT, i, centre + bound * (float) (2 * Hash.unit(Hash.of(key, i)) - 1));
      }
      DenseTensor.of(tensor).copyFrom(host);
    }
  }
}
