package io.graphflux.features;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A feature whose rows are one tensor, on any device. */
record TableFeature(Tensor values) implements Feature {
  @Override
  public long rows() {
    return values.rows();
  }

  @Override
  public int columns() {
    return values.columns();
  }

  @Override
  public DataType dataType() {
    return values.dataType();
  }

  @Override
  public Device device() {
    return values.device();
  }

  @Override
  public Optional<Tensor> asTensor() {
    return Optional.of(values);
  }

  @Override
  public boolean mayBlock() {
    return !Backend.of(device()).onHost() || values.segment().isMapped();
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    Ids.requireFit("read", dataType(), columns(), ids, out);
    Backend reader = Backend.of(out.device());
    reader.requireReadable("the feature", device());
    reader.requireReadable("the ids", ids.device());
    reader.kernels(RowKernels.class).gather(values, ids, out);
    DenseTensor.of(values).requireAlive();
  }

  @Override
  public void update(Tensor ids, Tensor rows) {
    Ids.requireFit("update", dataType(), columns(), ids, rows);
    try (TensorLease lease = new TensorLease()) {
      // Checked first, so that a refused update changes nothing.
      Ids.requireInRange("update", lease.onHost(ids), rows());
      Backend writer = Backend.of(device());
      UnaryOperator<Tensor> local =
          tensor -> writer.onHost() ? lease.onHost(tensor) : lease.on(writer, tensor);
      writer.kernels(RowKernels.class).scatter(local.apply(rows), local.apply(ids), values);
    }
  }

  @Override
  public Feature to(Device device, Lease lease) {
    return new TableFeature(TensorLease.of(lease).place(values, device));
  }
}
