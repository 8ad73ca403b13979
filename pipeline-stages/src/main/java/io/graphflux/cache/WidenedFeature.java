package io.graphflux.cache;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.features.Conversions;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;

/**
 * Gathers narrow rows into the end of the output itself, then widens them from the front, a block
 * at a time. The wide values never overtake the narrow ones, so no second batch-sized buffer is
 * needed, and the source still sees the whole request at once.
 */
final class WidenedFeature extends FeatureView {
  private final float scale;

  WidenedFeature(Feature source, float scale) {
    super(source);
    this.scale = scale;
  }

  @Override
  protected Feature over(Feature version) {
    return new WidenedFeature(version, scale);
  }

  @Override
  public DataType dataType() {
    return DataType.FLOAT32;
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    FeatureRows.requireShapes("read", this, ids, out);
    DataType stored = source().dataType();
    long bytes = ids.rows() * FeatureRows.bytesPerRow(source());
    try (TensorLease lease = bytes > out.bytes() ? new TensorLease() : null) {
      Tensor narrow =
          lease != null
              ? lease.allocate(Device.cpu(), stored, ids.rows(), columns())
              : DenseTensor.of(out).endAs(stored);
      source().read(ids, narrow);
      BriefAccess.run(() -> Conversions.toFloats(narrow, out, scale));
    }
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    FeatureRows.requireShapes("update", this, ids, values);
    try (TensorLease lease = new TensorLease()) {
      Tensor narrow = lease.allocate(Device.cpu(), source().dataType(), ids.rows(), columns());
      Conversions.fromFloats(lease.onHost(values), narrow, scale);
      source().update(ids, narrow);
    }
  }

  @Override
  public Feature to(Device device, Lease lease) {
    return device.equals(device()) ? this : FeatureRows.copyTo(this, device, lease);
  }

  @Override
  public String toString() {
    return source() + " as float32";
  }
}
