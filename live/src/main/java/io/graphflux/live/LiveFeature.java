package io.graphflux.live;

import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import org.jspecify.annotations.Nullable;

/**
 * A column's rows for pipelines.
 *
 * @param fixed the version that it shows, or null for whichever is the newest
 */
record LiveFeature(Versions versions, Column column, @Nullable Version fixed) implements Feature {
  @Override
  public long rows() {
    return (fixed == null ? versions.newest() : fixed).rowCount(column.key());
  }

  @Override
  public int columns() {
    return column.base().columns();
  }

  @Override
  public DataType dataType() {
    return column.base().dataType();
  }

  @Override
  public boolean mayBlock() {
    return column.base().mayBlock();
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    if (fixed == null) {
      try (Lease lease = Lease.open()) {
        snapshot(lease).read(ids, out);
      }
    } else {
      fixed.table(column).read(FeatureRows.checkedIds("read", this, ids, out), out, fixed.number());
    }
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    throw Checks.refuse("update: %s has versions; give LiveGraph.apply an Update.node", this);
  }

  @Override
  public Feature snapshot(Lease lease) {
    return fixed == null ? new LiveFeature(versions, column, versions.of(lease)) : this;
  }

  @Override
  public String toString() {
    return "the live " + column.key();
  }
}
