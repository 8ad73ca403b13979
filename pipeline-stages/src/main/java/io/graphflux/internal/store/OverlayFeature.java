package io.graphflux.internal.store;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps updates in memory, over a source that must never be written. */
public final class OverlayFeature extends FeatureView {
  private final Map<Long, byte[]> changed = new ConcurrentHashMap<>();

  public OverlayFeature(Feature source) {
    super(source);
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    source().read(ids, out);
    if (changed.isEmpty()) {
      return;
    }
    Ids wanted = new Ids(ids);
    MemorySegment rows = out.segment();
    for (long i = 0; i < ids.rows(); i++) {
      byte[] row = changed.get(wanted.get(i));
      if (row != null) {
        MemorySegment.copy(row, 0, rows, JAVA_BYTE, i * row.length, row.length);
      }
    }
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    try (TensorLease lease = new TensorLease()) {
      Ids targets = new Ids(FeatureRows.checkedIds("update", this, lease.onHost(ids), values));
      Tensor rows = lease.onHost(values);
      for (long i = 0; i < ids.rows(); i++) {
        changed.put(targets.get(i), rows.slice(i, 1).segment().toArray(JAVA_BYTE));
      }
    }
  }

  @Override
  public Feature to(Device device, Lease lease) {
    return device.equals(device()) ? this : FeatureRows.copyTo(this, device, lease);
  }
}
