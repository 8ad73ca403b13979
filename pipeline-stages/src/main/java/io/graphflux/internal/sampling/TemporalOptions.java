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
  @Override
  public Temporal inclusive() {
    return new TemporalOptions(attribute, true, length, latest);
  }

  @Override
  public Temporal window(long window) {
    return new TemporalOptions(
        attribute, includesEqual, Checks.atLeast("Temporal", "the window", window, 0), latest);
  }

  @Override
  public Temporal mostRecent() {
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
        boolean unbounded = length == Long.MAX_VALUE || time < Long.MIN_VALUE + length;
        long first = unbounded ? Long.MIN_VALUE : time - length;
        boolean empty = !includesEqual && time == Long.MIN_VALUE;
        for (int end = 0; end < seeds.endTypes().size(); end++) {
          bounds.add(empty ? 0 : first).add(empty ? -1 : time - (includesEqual ? 0 : 1));
        }
      }
    }
    return Uploads.into(batch).longs(bounds.build().toArray(), 2);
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
          "the seeds%s have no time; add a column \"%s\" to the item set, or ignore times",
          Checks.ofType(seeds.itemType()), attribute);
    }
    return RowKernels.select(GraphTables.single(key.toString(), own), seeds.ids(), lease)
        .toLongArray();
  }
}
