package io.graphflux.training;

import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.graph.Graph;
import io.graphflux.internal.inference.Sweep;
import io.graphflux.internal.inference.Table;
import io.graphflux.internal.memory.TensorLease;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * {@link Model#embed} for one node type, as passes that you run and store yourself, such as on a
 * cluster. Each makes a table with a row per node from earlier tables, and the last is the result.
 * Equal models list equal passes. It is valid while its model is open, for one thread at a time.
 */
public final class Passes {
  /**
   * One pass.
   *
   * @param lastReader the index of the last pass that reads its table; -1 for the result
   */
  public record Pass(String nodeType, int columns, int lastReader) implements Serializable {}

  private final Model model;
  private final Graph graph;
  private final List<Table> tables;

  Passes(Model model, Graph graph, Table result) {
    this.model = model;
    this.graph = graph;
    tables = Table.passes(List.of(result));
  }

  /** In the order that they must run in. */
  public List<Pass> list() {
    return tables.stream()
        .map(table -> new Pass(table.nodeType(), table.width(), table.lastReaderAmong(tables)))
        .toList();
  }

  /**
   * Computes a pass's rows for {@code count} nodes from {@code first} on.
   *
   * @param earlier gives the whole table of an earlier pass
   * @param out takes the float32 rows in order, some at a time. They are on the host, for the call.
   */
  public void run(
      int pass, int first, int count, IntFunction<Feature> earlier, Consumer<Tensor> out) {
    Table table = tables.get(pass);
    for (int index = 0; index < pass; index++) {
      if (table.reads().contains(tables.get(index))) {
        tables.get(index).keepIn(earlier.apply(index));
      }
    }
    try (TensorLease lease = new TensorLease();
        Sweep sweep = new Sweep(graph, model.parameters().device())) {
      Sweep.Sink sink =
          (chunk, rows) -> {
            try (TensorLease scratch = new TensorLease()) {
              Tensor host = scratch.onHost(rows);
              sweep.requireFinite("a layer's result", table, chunk, host);
              out.accept(host);
            }
          };
      model.run(
          () -> sweep.run(table, Sweep.ids(first, count, lease), Sweep.chunkSize(table), sink));
    }
  }
}
