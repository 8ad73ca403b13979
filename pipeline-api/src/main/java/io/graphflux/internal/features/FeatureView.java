package io.graphflux.internal.features;

import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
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

  /** Such a view of a version of the source. One that keeps rows of its own has none. */
  protected Feature over(Feature version) {
    throw refuseVersions(source);
  }

  /** For a cache whose source has given a snapshot. */
  public static IllegalArgumentException refuseVersions(Feature source) {
    return Checks.refuse(
        "a cache would mix the versions of %s, which has snapshots; fetch from that feature itself",
        source);
  }

  @Override
  public final Feature snapshot(Lease lease) {
    Feature version = source.snapshot(lease);
    return version.equals(source) ? this : over(version);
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
