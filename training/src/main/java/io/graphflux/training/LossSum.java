package io.graphflux.training;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.autograd.Counter;
import io.graphflux.internal.autograd.Losses;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.util.Map;
import java.util.TreeMap;

/** The mean of some steps' losses. It is summed on their device, so that no step waits for it. */
final class LossSum {
  static final String SUM = "loss/sum";
  static final String COUNT = "loss/count";

  private final TensorLease lease;
  private final Counter count = new Counter(Tensor.ofLongs(0));
  private Tensor sum = Tensor.ofFloats(0);

  LossSum(TensorLease lease) {
    this.lease = lease;
  }

  void add(Tensor loss) {
    if (loss.dataType() != DataType.FLOAT32 || loss.rows() != 1 || loss.columns() != 1) {
      throw Checks.refuse("train: a step gave %s as its loss; give one float32", loss);
    }
    Device device = FeatureRows.readerOf(loss.device(), Device.cpu());
    if (!device.equals(sum.device())) {
      DenseTensor moved = lease.allocateTable(device, DataType.FLOAT32, 1, 1);
      moved.copyFrom(sum);
      sum = moved;
    }
    MathKernels.on(device).scale(1, loss, sum, MathKernels.Write.ADD);
    count.set(count.get() + 1);
  }

  /** The mean since the last call, or NaN if there was no step. It waits for the device. */
  double take() {
    double mean = (double) Losses.read(sum) / count.get();
    MathKernels.on(sum.device()).fill(sum, 0);
    count.set(0);
    return mean;
  }

  /** For a checkpoint to read or overwrite. */
  Map<String, Tensor> state() {
    return new TreeMap<>(Map.of(SUM, sum, COUNT, count.cell()));
  }
}
