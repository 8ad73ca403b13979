package io.graphflux.dataset;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.features.Conversions;
import io.graphflux.internal.memory.Elements;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The columns of the items of one type in one split, with their shapes checked. */
record SetColumns(String type, int[] bounds, boolean graphLevel, Map<String, SetColumn> listed) {
  private static final List<String> NEGATIVES = List.of("negative_srcs", "negative_dsts");

  static SetColumns open(Metadata.SetEntry entry, Map<String, Integer> counts, boolean graphLevel) {
    Map<String, SetColumn> listed = Ordered.mapValues(entry.columns(), Supplier::get);
    SetColumn seeds = requireNonNull(listed.get("seeds"));
    if (seeds.columns() != 1 && seeds.columns() != 2) {
      throw Checks.refuse(
          "%s has the shape [%d, %d]; save seeds as [N] for nodes or [N, 2] for links",
          seeds.origin(), seeds.rows(), seeds.columns());
    }
    if (seeds.rows() > Integer.MAX_VALUE) {
      throw Checks.refuse(
          "%s has %d rows; at most %d items fit a set, so split it",
          seeds.origin(), seeds.rows(), Integer.MAX_VALUE);
    }
    for (SetColumn column : listed.values()) {
      if (column.rows() != seeds.rows()) {
        throw Checks.refuse(
            "%s has %d rows but %s has %d; store one row per seed",
            column.origin(), column.rows(), seeds.origin(), seeds.rows());
      }
    }
    boolean link = seeds.columns() == 2;
    List<Integer> negatives =
        NEGATIVES.stream()
            .filter(listed::containsKey)
            .map(name -> requireNonNull(listed.get(name)).columns())
            .distinct()
            .toList();
    if (!negatives.isEmpty()
        && (!link
            || negatives.size() > 1
            || listed.containsKey("labels")
            || listed.containsKey("indexes"))) {
      throw Checks.refuse(
          "%s: negative_srcs and negative_dsts need links as seeds, equal shapes, and no labels or indexes; correct this set",
          entry.place());
    }
    SetColumn nodes = listed.get("nodes");
    if (graphLevel && (link || nodes == null || nodes.columns() != 2)) {
      throw Checks.refuse(
          "%s: graphs need their numbers as seeds, of the shape [N], and a column nodes of the shape [N, 2]; give each graph's first node and one past its last",
          entry.place());
    }
    try {
      return new SetColumns(entry.type(), bounds(entry.type(), link, counts), graphLevel, listed);
    } catch (IllegalArgumentException e) {
      throw Checks.refuse("%s: %s", entry.place(), e.getMessage());
    }
  }

  /** The node count for each column of the seeds. */
  private static int[] bounds(String type, boolean link, Map<String, Integer> counts) {
    List<String> ends =
        link ? List.of(EdgeType.of(type).source(), EdgeType.of(type).destination()) : List.of(type);
    return ends.stream().mapToInt(end -> Checks.known("node type", end, counts)).toArray();
  }

  boolean link() {
    return bounds.length == 2;
  }

  boolean hasNegatives() {
    return NEGATIVES.stream().anyMatch(listed::containsKey);
  }

  /** Checks every id and label, keeping nothing in memory. */
  void check(Labels labels) {
    listed.forEach(
        (name, column) -> {
          try (TensorLease lease = new TensorLease()) {
            Supplier<Tensor> values = () -> column.view().apply(lease);
            switch (name) {
              case "seeds" ->
                  requireIds(
                      column, values.get(), graphLevel ? new int[] {Integer.MAX_VALUE} : bounds);
              case "negative_srcs" -> requireIds(column, values.get(), bounds[0]);
              case "negative_dsts" -> requireIds(column, values.get(), bounds[1]);
              case "labels" -> labels.check(column.origin(), values.get());
              case String _ when isRanges(name) -> requireRanges(column, values.get());
              default -> {}
            }
          }
        });
  }

  /** The columns as batches need them: labels are integers if {@code classIds}, else float32. */
  Map<String, Tensor> load(boolean classIds, TensorLease lease) {
    Map<String, Tensor> columns = new LinkedHashMap<>();
    listed.forEach((name, column) -> columns.put(name, column(name, column, classIds, lease)));
    return hasNegatives() ? ListedNegatives.expand(columns, lease) : columns;
  }

  private Tensor column(String name, SetColumn column, boolean classIds, TensorLease lease) {
    DataType wanted = column.type();
    if (name.equals("seeds") || NEGATIVES.contains(name) || isRanges(name)) {
      wanted = DataType.INT32;
    } else if (name.equals("labels")) {
      wanted = !classIds ? DataType.FLOAT32 : wanted == DataType.INT32 ? wanted : DataType.INT64;
    }
    if (wanted == column.type()) {
      return column.held().apply(lease);
    }
    try (TensorLease scratch = new TensorLease()) {
      Tensor converted = lease.allocateTable(Device.cpu(), wanted, column.rows(), column.columns());
      Conversions.convert(column.view().apply(scratch), converted);
      return converted;
    }
  }

  private boolean isRanges(String name) {
    return graphLevel && name.equals("nodes");
  }

  private void requireRanges(SetColumn column, Tensor ranges) {
    requireIds(column, ranges, bounds[0] + 1);
    for (long row = 0; row < ranges.rows(); row++) {
      if (ranges.getLong(row, 0) > ranges.getLong(row, 1)) {
        throw Checks.refuse(
            "%s: row %d ends before it starts; give a graph's first node, then one past its last",
            column.origin(), row);
      }
    }
  }

  private static void requireIds(SetColumn column, Tensor ids, int... bounds) {
    DataType type = ids.dataType();
    if (ids.rows() > 0 && (type.isFloat() || type == DataType.BOOL)) {
      throw Checks.refuse(
          "%s holds %s; save node ids as int32 or int64 (numpy.flatnonzero turns a mask into ids)",
          column.origin(), type);
    }
    if (Extent.of(ids).isBelow(Math.min(bounds[0], bounds[bounds.length - 1]))) {
      return;
    }
    MemorySegment values = ids.segment();
    int alternate = bounds.length - 1;
    for (long i = 0, count = ids.rows() * ids.columns(); i < count; i++) {
      long id = Elements.getLong(values, type, i);
      int bound = bounds[(int) i & alternate];
      if (id < 0 || id >= bound) {
        throw Checks.refuse(
            "%s: row %d has the id %d, outside the range %s; correct the id, or the node count",
            column.origin(), i / ids.columns(), id, Checks.range(bound));
      }
    }
  }
}
