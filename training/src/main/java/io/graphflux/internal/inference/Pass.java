package io.graphflux.internal.inference;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.graphflux.batch.Batch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.items.Visibility;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.function.BiFunction;

/** One table of layer-wise inference: a row per node of one type, made from earlier tables. */
public record Pass<B extends Batch>(
    String nodeType,
    int width,
    Device compute,
    Stage<SeedBatch, B> stage,
    BiFunction<Tape, B, Value> rows) {
  private static final int BATCH = 4096;

  /** Takes the passes in the order that they must run in. */
  public interface Scheduler {
    /** The table that {@code pass} will make. No later pass reads it once {@code lease} closes. */
    Feature schedule(Pass<?> pass, TensorLease lease);
  }

  /** Makes the rows of {@code count} nodes from {@code first} on, in order. */
  public <E extends Exception> void run(int first, int count, FeatureRows.Chunks<E> out) throws E {
    try (TensorLease scratch = new TensorLease()) {
      Tensor ids = scratch.allocate(Device.cpu(), DataType.INT32, count, 1);
      MemorySegment values = ids.segment();
      for (int i = 0; i < count; i++) {
        values.setAtIndex(JAVA_INT, i, first + i);
      }
      ItemSet own = ItemSet.builder().add(nodeType, Map.of("seeds", ids)).build();
      Items nodes = Items.of(own.with(Visibility.all())).batches(BATCH);
      try (Batches<B> batches = Batches.of(nodes.epoch(0).transform(stage))) {
        for (B batch : batches) {
          try (Tape tape = Tape.inference(compute)) {
            out.accept(first + batch.position().index() * BATCH, rows.apply(tape, batch).tensor());
          }
        }
      }
    }
  }
}
