package io.graphflux.internal.features;

import io.graphflux.device.DataType;
import io.graphflux.features.Feature;

/** A feature with the shape of another. */
public abstract class FeatureView implements Feature {
  private final Feature source;

  protected FeatureView(Feature source) {
    this.source = source;
  }

  protected final Feature source() {
    return source;
  }

  @Override
  public final long rows() {
    return source.rows();
  }

  @Override
  public final int columns() {
    return source.columns();
  }

  @Override
  public DataType dataType() {
    return source.dataType();
  }
}
