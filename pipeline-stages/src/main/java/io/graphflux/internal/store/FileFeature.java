package io.graphflux.internal.store;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.files.NpyFile;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A feature whose shape is known from its file's header, and whose rows are opened on first use.
 */
public record FileFeature(NpyFile file, Supplier<Feature> contents) implements StoredFeature {

  @Override
  public Optional<Tensor> asTensor() {
    return contents.get().asTensor();
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    contents.get().read(ids, out);
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    contents.get().update(ids, values);
  }

  @Override
  public Feature to(Device device, Lease lease) {
    return device.equals(device()) ? this : contents.get().to(device, lease);
  }

  @Override
  public String toString() {
    return file.path().toString();
  }
}
