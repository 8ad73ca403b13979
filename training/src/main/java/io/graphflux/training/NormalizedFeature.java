package io.graphflux.training;

import io.graphflux.cache.Float32Feature;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.internal.kernels.PropagationKernels;

/** A feature whose rows are each divided, as they are read, by the sum of their sizes. */
final class NormalizedFeature extends FeatureView {
  NormalizedFeature(Feature source) {
    super(Float32Feature.of(source));
  }

  @Override
  protected Feature over(Feature version) {
    return new NormalizedFeature(version);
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
