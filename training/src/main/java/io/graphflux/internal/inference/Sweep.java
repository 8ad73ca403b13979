package io.graphflux.internal.inference;

import io.graphflux.batch.Batch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.Graph;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.pipeline.Stage;
import io.graphflux.stages.Stages;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Passes over all nodes of a type in order, writing a row for each into a new table.
 *
 * @param compute where the model is
 * @param tables where the tables go
 * @param scheduler takes the passes to run them later or elsewhere; null runs each at once
 */
public record Sweep(
    Graph graph, Device compute, Device tables, Pass.@Nullable Scheduler scheduler) {
  /** Makes the rows of one layer from those of the one before, both by node type. */
  public interface Layer {
    Map<String, Feature> run(int index, Map<String, Feature> inputs, TensorLease lease);
  }

  /** Runs {@code count} layers, freeing each one's tables once the next has read them. */
  public Map<String, Feature> layers(
      int count, Map<String, Feature> inputs, TensorLease lease, Layer layer) {
    Deque<TensorLease> held = new ArrayDeque<>();
    try {
      Map<String, Feature> rows = inputs;
      for (int index = 0; index < count - 1; index++) {
        held.add(new TensorLease());
        rows = layer.run(index, rows, held.getLast());
        if (held.size() > 1) {
          held.remove().close();
        }
      }
      return layer.run(count - 1, rows, lease);
    } finally {
      held.forEach(TensorLease::close);
    }
  }

  /** This sweep, with its tables where the model's kernels can read them in place. */
  public Sweep readable() {
    return compute.canRead(tables)
        ? this
        : new Sweep(graph, compute, Backend.of(compute).staging(), scheduler);
  }

  /** {@code stage}, run on a device that can read the graph. */
  public <B extends Batch> Stage<SeedBatch, B> onGraph(Stage<SeedBatch, B> stage) {
    return Stages.<SeedBatch>copyTo(FeatureRows.readerOf(graph.device(), compute)).then(stage);
  }

  /** A table, owned by {@code lease}, of what {@code rows} gives for each batch of nodes. */
  public <B extends Batch> Feature fill(
      String nodeType,
      int width,
      Stage<SeedBatch, B> stage,
      TensorLease lease,
      BiFunction<Tape, B, Value> rows) {
    Pass<B> pass = new Pass<>(nodeType, width, compute, stage, rows);
    if (scheduler != null) {
      return scheduler.schedule(pass, lease);
    }
    int count = graph.nodeCount(nodeType);
    Tensor table = lease.allocateTable(tables, DataType.FLOAT32, count, width);
    pass.run(
        0, count, (first, part) -> store(part, DenseTensor.of(table.slice(first, part.rows()))));
    return Feature.of(table);
  }

  /** On the CPU most of the time goes to faulting in the table's pages, which threads can share. */
  private static void store(Tensor rows, DenseTensor into) {
    if (!Backend.of(rows.device()).onHost() || !into.device().onHost()) {
      into.copyFrom(rows);
      return;
    }
    // One run for each thread: short runs would have them all wait for the same huge page.
    int runs = Parallel.threads();
    Parallel.forEach(
        runs,
        run -> {
          long from = rows.rows() * run / runs;
          long count = rows.rows() * (run + 1) / runs - from;
          into.slice(from, count).copyFrom(rows.slice(from, count));
        });
  }

  /** The rows {@code ids} of {@code feature}, on the tape's device. */
  public static Value read(Tape tape, Feature feature, Tensor ids) {
    return tape.constant(FeatureRows.read(tape.lease(), tape.device(), feature, ids));
  }
}
