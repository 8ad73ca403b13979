package io.graphflux.internal.cuda.kernels;

import static io.graphflux.internal.cuda.work.Work.written;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.work.Fact;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.LeaseFence;
import io.graphflux.internal.cuda.work.Span;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.memory.TensorLease;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@link CompactionKernels} whose time follows the batch, whatever the size of the graph. */
public record CudaCompactionKernels(Gpu gpu) implements CompactionKernels {
  @Override
  public Compacted compact(Nodes known, List<Nodes> candidates, int nodeCount, TensorLease lease) {
    int first = known.count();
    long offered = candidates.stream().mapToLong(Nodes::count).sum();
    try (Work work = gpu.begin(gpu.lanes().orModel(gpu.lanes().sampling(), lease), "compact")) {
      MinTable table =
          MinTable.of(
              work, known.trees() == null ? Math.min(nodeCount, first + offered) : first + offered);
      Span slots = work.scratch(first + offered, Long.BYTES);
      long place = 0;
      for (Nodes list : Stream.concat(Stream.of(known), candidates.stream()).toList()) {
        work.launch(
            "offerNodes",
            list.count(),
            list.ids(),
            list.trees(),
            nodeCount,
            place,
            table.fields(),
            slots);
        place += list.count();
      }
      Nodes nodes = appendNew(work, known, table, slots, nodeCount, lease);
      List<Tensor> rows = new ArrayList<>();
      place = first;
      for (Nodes list : candidates) {
        rows.add(gpu.ints(lease, list.count()));
        work.launch(
            "lookUpRows", list.count(), slots, table.values(), place, written(rows.getLast()));
        place += list.count();
      }
      LeaseFence.note(nodes.ids(), new Fact.IdsBelow(nodeCount));
      return new Compacted(nodes, rows);
    }
  }

  @Override
  public void expandIndptr(Tensor indptr, Tensor out) {
    try (Work work = gpu.beginFor(out, "expandIndptr")) {
      work.launch("expandIndptr", out.rows(), indptr, written(out));
    }
  }

  @Override
  public Picks keepBelow(Picks picks, Tensor rows, int bound, TensorLease lease) {
    try (Work work = gpu.begin(gpu.lanes().orModel(gpu.lanes().sampling(), lease), "keepBelow")) {
      Span before = work.scratch(rows.rows() + 1, Long.BYTES);
      work.launch("markBelow", rows.rows() + 1, rows, bound, before);
      long count = Scans.total(work, before);
      Picks kept =
          new Picks(
              gpu.ints(lease, picks.indptr().rows()),
              lease.allocate(gpu.device(), DataType.INT64, count, 1),
              picks.sources().map(_ -> gpu.ints(lease, count)));
      work.launch(
          "keepMarked",
          Math.max(rows.rows(), picks.indptr().rows()),
          before,
          fields(picks, work::read),
          fields(kept, work::write));
      return kept;
    }
  }

  /**
   * Lists the nodes that are not known after those that are, and leaves their rows in the table.
   */
  private Nodes appendNew(
      Work work, Nodes known, MinTable table, Span slots, int nodeCount, TensorLease lease) {
    int first = known.count();
    long offered = slots.bytes() / Long.BYTES - first;
    Span before = work.scratch(offered + 1, Long.BYTES);
    work.launch("markNewNodes", offered + 1, slots, table.values(), first, before);
    long added = Scans.total(work, before);
    int count = Picks.checkedCount(first + added);
    Nodes nodes = known.map(_ -> gpu.ints(lease, count));
    work.copy(work.read(known.ids()), work.write(nodes.ids()));
    work.copy(work.read(known.trees()), work.write(nodes.trees()));

    Span newIds = work.scratch(added, Integer.BYTES);
    Span newSlots = work.scratch(added, Long.BYTES);
    work.launch("listNewNodes", offered, slots, before, table.keys(), first, newIds, newSlots);
    Span order =
        known.trees() == null ? Scans.sort(work, newIds, nodeCount).positions() : Span.NONE;
    work.launch(
        "numberNewNodes",
        added,
        newSlots,
        order,
        table.keys(),
        first,
        table.values(),
        written(nodes.ids()),
        written(nodes.trees()));
    return nodes;
  }

  private static List<Span> fields(Picks picks, Function<@Nullable Tensor, Span> use) {
    return List.of(
        use.apply(picks.indptr()),
        use.apply(picks.positions()),
        use.apply(picks.sources().ids()),
        use.apply(picks.sources().trees()));
  }
}
