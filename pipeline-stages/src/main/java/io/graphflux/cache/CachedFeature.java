package io.graphflux.cache;

import io.graphflux.batch.SampledBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.pipeline.Stage;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * Keeps some rows of a slow feature in memory. Any thread may read or update it. An update goes
 * through to the source, and every later read sees it; one made on the source itself is not
 * noticed.
 *
 * <p>Whoever makes it closes it, after the last read; that frees its rows and leaves the source
 * open.
 */
public final class CachedFeature implements Feature, AutoCloseable {
  private static final String NAME = "CachedFeature";
  private static final int PRELOAD_BYTES = 8 << 20;

  private final Feature source;
  private final CachePolicy policy;
  private final TensorLease lease = new TensorLease();
  private final int capacity;
  private final @Nullable Lookahead future;
  private final RowCache cache;
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();

  /** Keeps a read from caching a row that it fetched before an update. */
  private final ReadWriteLock updates = new ReentrantReadWriteLock();

  private CachedFeature(Feature source, CachePolicy policy, int capacity, int[] only) {
    this.source = source;
    this.policy = policy;
    this.capacity = capacity;
    future = policy.looksAhead ? new Lookahead(source.rows()) : null;
    Tensor table = lease.allocateTable(Device.cpu(), source.dataType(), capacity, source.columns());
    cache = new RowCache(source, table, only, future);
  }

  /** An {@link CachePolicy#lru() LRU} cache. */
  public static CachedFeature of(Feature source, long bytes) {
    return of(source, bytes, CachePolicy.lru());
  }

  /** A cache that takes at most {@code bytes}, including 32 for each row's bookkeeping. */
  public static CachedFeature of(Feature source, long bytes, CachePolicy policy) {
    FeatureRows.requireOnHost(NAME, source);
    long spare =
        Checks.atLeast(NAME, "the size in bytes", bytes, bytesFor(source, 0, policy))
            - bytesFor(source, 0, policy);
    int capacity =
        (int) Math.min(Math.min(source.rows(), RowCache.MOST_SLOTS), spare / bytesPerSlot(source));
    int[] only = policy.only.apply(capacity);
    CachedFeature cached = new CachedFeature(source, policy, capacity, only);
    try {
      cached.preload(Tensor.of(only));
      return cached;
    } catch (RuntimeException e) {
      cached.close();
      throw e;
    }
  }

  /** The size of a cache that holds {@code rows} rows of {@code source}. */
  public static long bytesFor(Feature source, long rows, CachePolicy policy) {
    return rows * bytesPerSlot(source) + (policy.looksAhead ? source.rows() * Integer.BYTES : 0);
  }

  /**
   * A stage that tells a {@link CachePolicy#lookahead() lookahead} cache what the next {@code
   * batches} (1 to 16) will read. Put it between sampling and fetching. It holds that many sampled
   * batches back, beyond those of a prefetch, so a batch leaves only when they have come or the
   * stream has ended.
   */
  public Stage<SampledBatch, SampledBatch> lookahead(String nodeType, int batches) {
    if (future == null) {
      throw Checks.refuse(
          "lookahead: the cache's policy is %s; make it with CachePolicy.lookahead()", policy);
    }
    Checks.oneTo("lookahead", "batches", batches, Lookahead.MOST_BATCHES);
    return InputAnnouncer.stage(
        nodeType,
        batches,
        ids -> {
          Ids.requireInRange("lookahead", ids, rows());
          BriefAccess.run(() -> future.announce(new Ids(ids), ids.rows()));
        });
  }

  /** The rows that fit. */
  int capacity() {
    return capacity;
  }

  /** The rows read from the cache so far. */
  public long hits() {
    return hits.sum();
  }

  /** The rows read from the source so far, not counting those loaded at the start. */
  public long misses() {
    return misses.sum();
  }

  /** Misses as a share of all rows read, or 0 before the first read. */
  public double missRate() {
    long missed = misses();
    return missed == 0 ? 0 : (double) missed / (missed + hits());
  }

  @Override
  public long rows() {
    return source.rows();
  }

  @Override
  public int columns() {
    return source.columns();
  }

  @Override
  public DataType dataType() {
    return source.dataType();
  }

  @Override
  public Feature snapshot(Lease batch) {
    if (!source.snapshot(batch).equals(source)) {
      throw FeatureView.refuseVersions(source);
    }
    return this;
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    lease.requireOpen();
    Tensor _ = FeatureRows.checkedIds("read", this, ids, out);
    updates.readLock().lock();
    try {
      long missed = cache.readThrough(ids, out);
      hits.add(ids.rows() - missed);
      misses.add(missed);
    } finally {
      updates.readLock().unlock();
    }
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    lease.requireOpen();
    updates.writeLock().lock();
    try (TensorLease scratch = new TensorLease()) {
      // First, so that a source that fails half way leaves no old row behind.
      cache.invalidate(
          new Ids(FeatureRows.checkedIds("update", this, scratch.onHost(ids), values)), ids.rows());
      source.update(ids, values);
    } finally {
      updates.writeLock().unlock();
    }
  }

  @Override
  public void close() {
    lease.close();
  }

  @Override
  public String toString() {
    return "a " + policy + " cache of " + capacity() + " rows over " + source;
  }

  private void preload(Tensor ids) {
    long step = Math.max(1, PRELOAD_BYTES / bytesPerSlot(source));
    for (long first = 0; first < ids.rows(); first += step) {
      try (TensorLease scratch = new TensorLease()) {
        Tensor some = ids.slice(first, Math.min(step, ids.rows() - first));
        read(some, scratch.allocate(Device.cpu(), dataType(), some.rows(), columns()));
      }
    }
    misses.reset();
  }

  private static long bytesPerSlot(Feature source) {
    return FeatureRows.bytesPerRow(source) + RowCache.BOOKKEEPING_BYTES;
  }
}
