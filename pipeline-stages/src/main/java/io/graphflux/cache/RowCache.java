package io.graphflux.cache;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.util.BitSet;
import java.util.function.BiConsumer;

/**
 * A table of cached rows, cut into shards that each have a lock and a policy of their own. A read
 * holds one shard at a time, and none while it fetches its misses.
 *
 * <p>Each run of as many ids as there are shards has one id in every shard, so an id's key there is
 * the number of its run. Runs are rotated by a hash, which spreads ids that follow a pattern.
 */
final class RowCache {
  /** An upper bound on what the index, the policy and a shard keep for each slot. */
  static final int BOOKKEEPING_BYTES = 32;

  private static final int MOST_SHARDS = 256;

  /** Smaller shards would evict noticeably worse than one whole cache. */
  private static final int LEAST_SLOTS = 512;

  private final Shard[] shards;
  private final int shardBits;

  /** The shards are sized so that all of {@code firstRows}, or else the whole source, could fit. */
  RowCache(Tensor table, long sourceRows, CachePolicy policy, Tensor firstRows) {
    shards =
        new Shard[Integer.highestOneBit(Math.clamp(table.rows() / LEAST_SLOTS, 1, MOST_SHARDS))];
    shardBits = Integer.numberOfTrailingZeros(shards.length);
    int[] sizes = new int[shards.length];
    for (long i = 0; i < table.rows(); i++) {
      sizes[shardOf(i < firstRows.rows() ? firstRows.getLong(i, 0) : i)]++;
    }
    long keys = Math.ceilDiv(sourceRows, shards.length);
    for (int shard = 0, first = 0; shard < shards.length; first += sizes[shard++]) {
      shards[shard] = new Shard(table.slice(first, sizes[shard]), keys, policy);
    }
  }

  void invalidate(Tensor ids) {
    try (TensorLease lease = new TensorLease()) {
      new Request(ids, lease).visit(false, Shard::invalidate);
    }
  }

  /** Every shard is told, since a policy may count the batches. */
  void announce(Tensor ids) {
    try (TensorLease lease = new TensorLease()) {
      new Request(ids, lease).visit(true, Shard::announce);
    }
  }

  /** Fills {@code out} from the cache and the source, and returns the number of misses. */
  long readThrough(Feature source, Tensor ids, Tensor out) {
    try (TensorLease lease = new TensorLease()) {
      Request request = new Request(ids, lease);
      request.visit(false, (shard, part) -> shard.copyHits(part, out.segment()));
      Tensor missed = BriefAccess.call(() -> request.missedPlaces(lease));
      if (missed.rows() == 0) {
        return 0;
      } else if (missed.rows() == ids.rows()) {
        source.read(ids, out);
      } else {
        Tensor fetched =
            FeatureRows.read(lease, Device.cpu(), source, RowKernels.select(ids, missed, lease));
        BriefAccess.run(() -> RowKernels.on(Device.cpu()).scatter(fetched, missed, out));
      }
      request.visit(false, (shard, part) -> shard.admit(part, out.segment()));
      return missed.rows();
    }
  }

  private int shardOf(long id) {
    long rotation = ((id >>> shardBits) * 0x9E3779B97F4A7C15L) >>> 40;
    return (int) (id + rotation) & (shards.length - 1);
  }

  /** Some ids, sorted by shard. */
  private final class Request {
    private final int[] starts = new int[shards.length + 1];
    private final int count;
    private final Tensor ids;
    private final Tensor keys;
    private final Tensor places;
    private final Tensor slots;

    Request(Tensor ids, TensorLease lease) {
      this.ids = ids;
      count = Math.toIntExact(ids.rows());
      keys = lease.allocate(Device.cpu(), ids.dataType(), count, 1);
      places = lease.allocate(Device.cpu(), DataType.INT32, count, 1);
      slots = lease.allocate(Device.cpu(), DataType.INT32, count, 1);
      BriefAccess.run(() -> sort(new Ids(ids), new Ids(keys), new Ids(places)));
    }

    /** Runs {@code action} under each shard's lock. Those that are busy come last. */
    void visit(boolean evenIfEmpty, BiConsumer<Shard, Shard.Part> action) {
      BriefAccess.run(
          () -> {
            Shard.Part all =
                new Shard.Part(0, count, new Ids(keys), new Ids(places), new Ids(slots));
            BitSet done = new BitSet(shards.length);
            for (boolean wait : new boolean[] {false, true}) {
              for (int i = done.nextClearBit(0); i < shards.length; i = done.nextClearBit(i + 1)) {
                boolean skip = starts[i] == starts[i + 1] && !evenIfEmpty;
                done.set(
                    i, skip || shards[i].run(action, all.range(starts[i], starts[i + 1]), wait));
              }
            }
          });
    }

    /** The places that no shard had a row for, ascending, as a source reads best. */
    Tensor missedPlaces(TensorLease lease) {
      Tensor missed = lease.allocate(Device.cpu(), DataType.INT32, count, 1);
      Ids out = new Ids(missed);
      Ids wanted = new Ids(ids);
      Ids found = new Ids(slots);
      int[] next = starts.clone();
      int end = 0;
      for (int i = 0; i < count; i++) {
        out.set(end, i);
        end += found.get(next[shardOf(wanted.get(i))]++) == SlotIndex.NONE ? 1 : 0;
      }
      return missed.slice(0, end);
    }

    private void sort(Ids wanted, Ids keysOut, Ids placesOut) {
      for (int i = 0; i < count; i++) {
        starts[shardOf(wanted.get(i)) + 1]++;
      }
      for (int shard = 0; shard < shards.length; shard++) {
        starts[shard + 1] += starts[shard];
      }
      int[] next = starts.clone();
      for (int i = 0; i < count; i++) {
        long id = wanted.get(i);
        int at = next[shardOf(id)]++;
        keysOut.set(at, id >>> shardBits);
        placesOut.set(at, i);
      }
    }
  }
}
