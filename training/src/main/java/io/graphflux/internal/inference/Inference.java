package io.graphflux.internal.inference;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Computes tables in this process's memory. On the CPU they are laid out, and their nodes visited,
 * in a {@link LocalityOrder}. A table's memory goes to the next once its last reader has run, and
 * that reader itself overwrites it if it reads only each node's own row.
 */
public final class Inference implements AutoCloseable {
  /** The memory of one table. */
  private record Space(TensorLease lease, Tensor floats) {}

  private final TensorLease lease = new TensorLease();
  private final Map<Table, Space> held = new HashMap<>();
  private final List<Space> spare = new ArrayList<>();
  private final Sweep sweep;
  private final Device place;
  private final Map<String, LocalityOrder> orders = new HashMap<>();

  /** The model is on {@code device}, and the results go to {@code place}. */
  public Inference(Graph graph, Device device, Device place) {
    this.sweep = new Sweep(graph, device);
    this.place = place;
  }

  /**
   * The results' rows by node type, owned by {@code owner}.
   *
   * @param wanted by node type, the int32 ids to give rows for; a type that it lacks gets all
   */
  public Map<String, Feature> run(
      Map<String, Table> results,
      Map<String, Tensor> wanted,
      TensorLease owner,
      DoubleConsumer progress) {
    if (Stream.of(sweep.device, place).allMatch(device -> Backend.of(device).onHost())) {
      orders.putAll(LocalityOrder.ofLarge(CscGraph.of(sweep.graph), lease));
    }
    List<Table> passes = Table.passes(results.values());
    ToLongFunction<Table> rows =
        table ->
            results.containsValue(table) && wanted.containsKey(table.nodeType())
                ? wanted.get(table.nodeType()).rows()
                : sweep.graph.nodeCount(table.nodeType());
    sweep.expect(passes.stream().mapToLong(rows).sum(), progress);
    for (int index = 0; index < passes.size(); index++) {
      Table table = passes.get(index);
      int now = index;
      List<Table> done =
          table.reads().stream().filter(read -> read.lastReaderAmong(passes) == now).toList();
      if (results.containsValue(table)) {
        result(table, wanted.get(table.nodeType()), owner);
      } else {
        intermediate(
            table,
            table.own != null && done.contains(table.own) && !table.others.contains(table.own));
      }
      done.stream().map(held::remove).filter(Objects::nonNull).forEach(spare::add);
    }
    return Ordered.mapValues(results, Table::contents);
  }

  @Override
  public void close() {
    lease.close();
  }

  private void intermediate(Table table, boolean lastToReadOwn) {
    int count = sweep.graph.nodeCount(table.nodeType());
    long floats = (long) count * table.width();
    boolean inPlace =
        lastToReadOwn
            && held.containsKey(table.own)
            && requireNonNull(table.own).width() == table.width();
    Space space = inPlace ? requireNonNull(held.remove(table.own)) : take(floats);
    held.put(table, space);
    Tensor into = space.floats().slice(0, floats).reshape(count, table.width());
    LocalityOrder order = orders.get(table.nodeType());
    table.keepIn(Feature.of(into));
    table.ranks = order == null ? null : order.ranks();
    try (TensorLease scratch = new TensorLease()) {
      if (order != null && readsInAnyOrder(table)) {
        sweep.share(table, order.nodes(), true, store(into, null));
      } else {
        sweep.share(table, Sweep.ids(0, count, scratch), order == null, store(into, table.ranks));
      }
    }
  }

  private void result(Table table, @Nullable Tensor wanted, TensorLease owner) {
    freeSpare();
    int count = sweep.graph.nodeCount(table.nodeType());
    Tensor nodes = wanted == null ? Sweep.ids(0, count, lease) : wanted;
    Tensor into = owner.allocateTable(place, DataType.FLOAT32, nodes.rows(), table.width());
    table.keepIn(Feature.of(into));
    LocalityOrder order = readsInAnyOrder(table) ? orders.get(table.nodeType()) : null;
    Tensor places = order == null ? null : order.sorted(nodes, lease);
    Sweep.Sink store = store(into, places);
    sweep.share(
        table,
        places == null ? nodes : RowKernels.select(nodes, places, lease),
        wanted == null && (order != null || !orders.containsKey(table.nodeType())),
        (chunk, rows) -> {
          try (TensorLease scratch = new TensorLease()) {
            sweep.requireFinite("the model's output", table, chunk, scratch.onHost(rows));
          }
          store.accept(chunk, rows);
        });
  }

  private static boolean readsInAnyOrder(Table table) {
    return table.reads().stream().noneMatch(read -> read.sequential);
  }

  /** {@code places} has the row of each node that is visited; without it they follow each other. */
  private static Sweep.Sink store(Tensor into, @Nullable Tensor places) {
    return (chunk, rows) -> {
      if (places == null) {
        DenseTensor.of(into.slice(chunk.offset(), rows.rows())).copyFrom(rows);
      } else {
        RowKernels.on(Device.cpu()).scatter(rows, places.slice(chunk.offset(), rows.rows()), into);
      }
    };
  }

  /** Memory that the model's kernels can read in place. New pages are slow to fault in. */
  private Space take(long floats) {
    for (int i = 0; i < spare.size(); i++) {
      if (spare.get(i).floats().rows() >= floats) {
        return spare.remove(i);
      }
    }
    freeSpare();
    Device device = sweep.device.canRead(place) ? place : Backend.of(sweep.device).staging();
    TensorLease own = new TensorLease();
    lease.onClose(own::close);
    return new Space(own, own.allocateTable(device, DataType.FLOAT32, floats, 1));
  }

  private void freeSpare() {
    spare.forEach(space -> space.lease().close());
    spare.clear();
  }
}
