package io.graphflux.internal.store;

import io.graphflux.device.DataType;
import io.graphflux.features.Feature;
import io.graphflux.files.NpyFile;

/** A feature whose shape is that of a file. */
public interface StoredFeature extends Feature {
  NpyFile file();

  @Override
  default long rows() {
    return file().rows();
  }

  @Override
  default int columns() {
    return file().width();
  }

  @Override
  default DataType dataType() {
    return file().type();
  }
}
