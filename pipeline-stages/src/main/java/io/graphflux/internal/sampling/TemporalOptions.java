package io.graphflux.internal.sampling;

import io.graphflux.batch.Batch;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.Checks;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.items.HostSeeds;
import io.graphflux.internal.items.Uploads;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.Times;
import io.graphflux.sampling.Temporal;
import java.util.Optional;
import java.util.stream.LongStream;

/** A {@link Temporal}. A {@code length} of {@code Long.MAX_VALUE} is no window. */
public record TemporalOptions(String attribute, boolean includesEqual, long length, boolean latest)
    implements Temporal {
  public static TemporalOptions before(String attribute) {
    return new TemporalOptions(attribute, false, Long.MAX_VALUE, false);
  }

  @Override
  public TemporalOptions inclusive() {
    return withEqual(true);
  }

  public TemporalOptions withEqual(boolean included) {
    return new TemporalOptions(attribute, included, length, latest);
  }

  @Override
  public TemporalOptions window(long window) {
    return new TemporalOptions(
        attribute, includesEqual, Checks.atLeast("Temporal", "the window", window, 0), latest);
  }

  @Override
  public TemporalOptions mostRecent() {
    return new TemporalOptions(attribute, includesEqual, length, true);
  }

  /** Checkpoints store this, so its wording must stay. */
  @Override
  public String toString() {
    return (latest ? "the latest " : "")
        + (includesEqual ? "up to " : "before ")
        + attribute
        + (length == Long.MAX_VALUE ? "" : " within " + length);
  }

  /**
   * A row {@code [first, last]} for each subgraph of the batch, in the order {@link Roots} numbers
   * them.
   */
  Tensor bounds(Batch batch, CscGraph graph) {
    LongStream.Builder bounds = LongStream.builder();
    for (HostSeeds seeds : HostSeeds.of(batch, graph)) {
      for (long time : seedTimes(batch, seeds, graph)) {
        boolean empty = !includesEqual && time == Long.MIN_VALUE;
        for (int end = 0; end < seeds.endTypes().size(); end++) {
          bounds.add(empty ? 0 : earliest(time)).add(empty ? -1 : time - (includesEqual ? 0 : 1));
        }
      }
    }
    return Uploads.into(batch).longs(bounds.build().toArray(), 2);
  }

  /** The time of the oldest edge that a seed sees. */
  public long earliest(long time) {
    return length == Long.MAX_VALUE || time < Long.MIN_VALUE + length
        ? Long.MIN_VALUE
        : time - length;
  }

  public long[] seedTimes(Batch batch, HostSeeds seeds, CscGraph graph) {
    TensorLease lease = BaseBatch.of(batch).lease();
    Optional<Tensor> column =
        Times.column(BaseBatch.of(batch).core().columns(seeds.itemType()), attribute);
    if (column.isPresent()) {
      return GraphTables.single("the column of times", lease.onHost(column.get())).toLongArray();
    }
    FeatureKey key = FeatureKey.node(seeds.itemType(), attribute);
    Tensor own = seeds.areLinks() ? null : graph.attributes().get(key);
    if (own == null) {
      throw Checks.refuse(
          "the seeds%s have no time; add a column \"%s\" to the item set, or use ItemSet.ignoringTimes(), --ignore-times or ignore_times=True",
          Checks.ofType(seeds.itemType()), attribute);
    }
    return RowKernels.select(GraphTables.single(key.toString(), own), seeds.ids(), lease)
        .toLongArray();
  }
}
