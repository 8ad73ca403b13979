package io.graphflux.internal.visibility;

import io.graphflux.batch.Batch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.CscRows;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.sampling.Temporal;
import java.util.Optional;
import java.util.stream.LongStream;

/** The times of a batch's seeds under a bound. */
public record SeedTimes(Temporal bound) {
  /**
   * A row {@code [first, last]} for each subgraph of the batch, in the order {@code Roots} numbers
   * them.
   */
  public Tensor bounds(Batch batch, CscGraph graph) {
    LongStream.Builder bounds = LongStream.builder();
    for (HostSeeds seeds : HostSeeds.of(batch, graph)) {
      for (long time : of(batch, seeds, graph)) {
        boolean empty = !bound.includesEqual() && time == Long.MIN_VALUE;
        for (int end = 0; end < seeds.endTypes().size(); end++) {
          bounds
              .add(empty ? 0 : bound.earliest(time))
              .add(empty ? -1 : time - (bound.includesEqual() ? 0 : 1));
        }
      }
    }
    return Uploads.into(batch).longs(bounds.build().toArray(), 2);
  }

  public long[] of(Batch batch, HostSeeds seeds, CscGraph graph) {
    TensorLease lease = BaseBatch.of(batch).lease();
    Optional<Tensor> column =
        Times.column(BaseBatch.of(batch).core().columns(seeds.itemType()), bound.attribute());
    if (column.isPresent()) {
      return CscRows.single("the column of times", lease.onHost(column.get())).toLongArray();
    }
    FeatureKey key = FeatureKey.node(seeds.itemType(), bound.attribute());
    Tensor own = seeds.areLinks() ? null : graph.table(key);
    if (own == null) {
      throw Checks.refuse(
          "the seeds%s have no time; add a column \"%s\" to the item set, or use ItemSet.ignoringTimes(), --ignore-times or ignore_times=True",
          Checks.ofType(seeds.itemType()), bound.attribute());
    }
    return RowKernels.select(CscRows.single(key.toString(), own), seeds.ids(), lease).toLongArray();
  }
}
