package io.graphflux.internal.features;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.util.function.UnaryOperator;

/** A feature whose rows are one tensor, on any device. */
public record TableFeature(Tensor table) implements Feature {
  @Override
  public long rows() {
    return table.rows();
  }

  @Override
  public int columns() {
    return table.columns();
  }

  @Override
  public DataType dataType() {
    return table.dataType();
  }

  @Override
  public Device device() {
    return table.device();
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    FeatureChecks.requireShapes("read", this, ids, out);
    Backend reader = Backend.of(out.device());
    reader.requireReadable("the feature", device());
    reader.requireReadable("the ids", ids.device());
    reader.kernels(RowKernels.class).gather(table, ids, out);
    DenseTensor.of(table).requireAlive();
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    FeatureChecks.requireShapes("update", this, ids, values);
    try (TensorLease lease = new TensorLease()) {
      // Checked first, so that a refused update changes nothing.
      FeatureChecks.requireIdsInRange("update", lease.onHost(ids), rows());
      Backend writer = Backend.of(device());
      UnaryOperator<Tensor> local =
          tensor -> writer.onHost() ? lease.onHost(tensor) : lease.on(writer, tensor);
      writer.kernels(RowKernels.class).scatter(local.apply(values), local.apply(ids), table);
    }
  }

  @Override
  public Feature to(Device device, Lease lease) {
    return new TableFeature(TensorLease.of(lease).place(table, device));
  }
}
