package io.graphflux.internal.sage;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.internal.kernels.PropagationKernels;

/** A float32 feature whose rows are each divided, as they are read, by the sum of their sizes. */
public final class NormalizedFeature extends FeatureView {
  public NormalizedFeature(Feature source) {
    super(source);
  }

  Feature plain() {
    return source();
  }

  @Override
  protected Feature over(Feature version) {
    return new NormalizedFeature(version);
  }

  @Override
  public DataType dataType() {
    return DataType.FLOAT32;
  }

  @Override
  public Device device() {
    return source().device();
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    source().read(ids, out);
    PropagationKernels.on(FeatureRows.readerOf(out.device(), Device.cpu())).normalizeRows(out, out);
  }
}
