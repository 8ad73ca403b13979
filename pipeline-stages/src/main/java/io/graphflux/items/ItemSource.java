package io.graphflux.items;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.BatchPosition;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.batch.BatchCore;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.flow.Scope;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.pipeline.StageException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import reactor.core.publisher.SynchronousSink;

/** Makes one seed batch of chosen items. */
final class ItemSource {
  private ItemSource() {}

  /** {@code numbers} gives the batch's items, counted through all types. */
  static void emit(
      ItemSet set, BatchPosition position, LongStream numbers, SynchronousSink<SeedBatch> sink) {
    TensorLease lease =
        new TensorLease("epoch " + position.epoch() + ", batch " + position.index());
    Scope scope = Scope.of(sink.contextView());
    scope.run(
        () -> {
          scope.adopt(lease);
          sink.next(batch(set, position, numbers, lease));
        });
  }

  private static SeedBatch batch(
      ItemSet set, BatchPosition position, LongStream chosen, TensorLease lease) {
    try {
      long[] numbers = chosen.toArray();
      Map<String, Map<String, Tensor>> items = new LinkedHashMap<>();
      long first = 0;
      for (String type : set.types()) {
        long end = first + set.size(type);
        items.put(type, select(set.columns(type), rowsBetween(numbers, first, end, lease), lease));
        first = end;
      }
      return new Seeded(
          new BatchCore(
              lease,
              position,
              Device.cpu(),
              Ordered.copy(items),
              Map.of(),
              new Trail(set, set.visibility(), List.of(), Map.of())));
    } catch (RuntimeException | Error e) {
      lease.close();
      throw new StageException("items", position, e);
    }
  }

  private static Tensor rowsBetween(long[] numbers, long first, long end, TensorLease lease) {
    LongStream own = LongStream.of(numbers).filter(n -> n >= first && n < end);
    return new Uploads(lease, Device.cpu()).longs(own.map(n -> n - first).toArray(), 1);
  }

  private static Map<String, Tensor> select(
      Map<String, Tensor> columns, Tensor rows, TensorLease lease) {
    Map<String, Tensor> selected =
        Ordered.mapValues(columns, column -> RowKernels.select(column, rows, lease));
    return Ordered.with(selected, "seeds", narrowed(requireNonNull(selected.get("seeds")), lease));
  }

  /**
   * An id that needs 64 bits is in no graph. It stays whole, so that the first stage with a graph
   * can name it and the range.
   */
  private static Tensor narrowed(Tensor seeds, TensorLease lease) {
    if (seeds.dataType() == DataType.INT32) {
      return seeds;
    }
    boolean fit = LongStream.of(seeds.toLongArray()).allMatch(id -> id == (int) id);
    return fit ? new Uploads(lease, Device.cpu()).ints(seeds.toIntArray(), seeds.columns()) : seeds;
  }
}
