package io.graphflux.internal.cuda;

import static io.graphflux.internal.cuda.work.Work.written;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.util.Objects.requireNonNull;

import io.graphflux.accelerator.DeviceCache;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.cuda.kernels.CudaRowKernels;
import io.graphflux.internal.cuda.kernels.RowMoves;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.Lane;
import io.graphflux.internal.cuda.work.Span;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A set-associative cache, whose index is described in {@code cache.cuh}. A read looks its ids up,
 * gathers the hits and the misses straight into the result, and copies the misses from there into
 * the slots they claimed. Over a pinned table none of that waits for the GPU. Reads run side by
 * side, so one that waits for its source holds up no other; an update runs alone.
 */
final class CudaCache extends FeatureView implements DeviceCache {
  private final Gpu gpu;
  private final DenseTensor cached;
  private final DenseTensor tags;
  private final DenseTensor stamps;
  private final DenseTensor missCount;
  private final DenseTensor missRate;

  /** Kept, since asking a pinned tensor for its segment waits for the GPU. */
  private final MemorySegment latestMissRate;

  private final ReadWriteLock updating = new ReentrantReadWriteLock();
  private long reads;
  private long rowsRead;

  CudaCache(Gpu gpu, Feature source, int capacity, TensorLease lease) {
    super(source);
    this.gpu = gpu;
    // Beyond twice the rows, more slots no longer spare any set from overflowing.
    long slots = Math.min(capacity, 2 * source.rows() + 1);
    cached = lease.allocateTable(gpu.device(), source.dataType(), slots, source.columns());
    tags = lease.allocateTable(gpu.device(), DataType.INT64, slots, 1);
    stamps = lease.allocateTable(gpu.device(), DataType.INT64, slots, 1);
    missCount = lease.allocateTable(gpu.device(), DataType.INT64, 1, 1);
    missRate = lease.allocateTable(gpu.device().staging(), DataType.FLOAT64, 1, 1);
    latestMissRate = missRate.segment().fill((byte) 0);
    try (Work work = gpu.begin(gpu.lanes().features(), "cache")) {
      work.fill(work.write(tags), -1);
      work.fill(work.write(stamps), 0);
      work.fill(work.write(missCount), 0);
    }
  }

  @Override
  public Device device() {
    return gpu.device();
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    FeatureRows.requireShapes("read", this, ids, out);
    Backend.of(out.device()).requireReadable("the feature", device());
    Backend.of(out.device()).requireReadable("the ids", ids.device());
    CudaRowKernels.requireIdsInRange(gpu, ids, rows());
    if (ids.rows() > 0) {
      updating.readLock().lock();
      try {
        readChecked(ids, out, requireNonNull(DenseTensor.of(out).lease()));
      } finally {
        updating.readLock().unlock();
      }
    }
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    updating.writeLock().lock();
    try (TensorLease lease = new TensorLease()) {
      Tensor stale = lease.on(device(), ids);
      source().update(lease.onHost(ids), lease.onHost(values));
      try (Work work = gpu.begin(gpu.lanes().features(), "update")) {
        work.launch("evictIds", ids.rows(), work.ids(stale), written(stamps), written(tags));
      }
    } finally {
      updating.writeLock().unlock();
    }
  }

  @Override
  public double missRate() {
    return latestMissRate.get(JAVA_DOUBLE, 0);
  }

  @Override
  public String toString() {
    return "a GPU cache of " + cached.rows() + " rows";
  }

  private void readChecked(Tensor ids, Tensor out, TensorLease lease) {
    Lane lane = gpu.lanes().orModel(gpu.lanes().features(), out);
    Tensor misses = lease.allocate(device(), DataType.INT64, ids.rows(), 1);
    Tensor table = source().asTensor().orElse(null);
    if (table != null && device().canRead(table.device())) {
      // In one turn, so that the next read finds what this one brings.
      synchronized (this) {
        long now = gatherHits(lane, ids, misses, out);
        gatherMisses(lane, new Misses(table, misses), misses, now, out);
      }
    } else {
      long now = gatherHits(lane, ids, misses, out);
      gatherMisses(lane, readOnHost(misses, lease), misses, now, out);
    }
  }

  /** Returns the number of this read. */
  private synchronized long gatherHits(Lane lane, Tensor ids, Tensor misses, Tensor out) {
    long count = ids.rows();
    long now = ++reads;
    rowsRead += count;
    try (Work work = gpu.begin(lane, "read")) {
      Span hits = work.scratch(count, Long.BYTES);
      work.launch(
          "findCached",
          count,
          work.ids(ids),
          tags,
          now,
          written(stamps),
          hits,
          written(misses),
          written(missCount));
      work.launch("reportMissRate", 1, missCount, rowsRead, written(missRate));
      RowMoves.gatherSome(work, cached, hits, out);
    }
    return now;
  }

  private synchronized void gatherMisses(
      Lane lane, Misses fetched, Tensor misses, long now, Tensor out) {
    try (Work work = gpu.begin(lane, "read")) {
      RowMoves.gatherSome(work, fetched.table, work.read(fetched.rows), out);
      work.launch(
          "claimSlots", misses.rows(), written(misses), now, written(stamps), written(tags));
      RowMoves.scatterSome(work, out, work.read(misses), cached);
    }
  }

  /** Where the GPU finds what was not cached: for each id a row of {@code table}, or -1. */
  private record Misses(Tensor table, Tensor rows) {}

  private Misses readOnHost(Tensor misses, TensorLease lease) {
    Device pinned = gpu.device().staging();
    Tensor places = lease.copy(misses, pinned);
    Tensor missed = lease.allocate(pinned, DataType.INT64, misses.rows(), 1);
    Ids from = new Ids(places);
    Ids to = new Ids(missed);
    long count = 0;
    for (long i = 0; i < misses.rows(); i++) {
      if (from.get(i) >= 0) {
        to.set(count, from.get(i));
        from.set(i, count++);
      }
    }
    Tensor rows = lease.allocate(pinned, dataType(), count, columns());
    source().read(missed.slice(0, count), rows);
    return new Misses(rows, lease.copy(places, device()));
  }
}
