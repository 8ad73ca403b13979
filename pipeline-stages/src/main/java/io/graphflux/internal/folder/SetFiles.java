package io.graphflux.internal.folder;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.files.NpyFile;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.features.Conversions;
import io.graphflux.internal.memory.Elements;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The files of the items of one type in one split, with their shapes checked. */
record SetFiles(
    String type, boolean link, int[] bounds, Map<String, NpyFile> files, Set<String> mapped) {
  private static final List<String> NEGATIVES = List.of("negative_srcs", "negative_dsts");

  static SetFiles open(Metadata.SetEntry entry, Metadata metadata) {
    Map<String, NpyFile> files = Ordered.mapValues(entry.columns(), Metadata.ArrayEntry::open);
    NpyFile seeds = requireNonNull(files.get("seeds"));
    if (seeds.columns() != 1 && seeds.columns() != 2) {
      throw Checks.refuse(
          "%s has the shape %s; save seeds as [N] for nodes or [N, 2] for links",
          seeds.path(), seeds.shape());
    }
    if (seeds.rows() > Integer.MAX_VALUE) {
      throw Checks.refuse(
          "%s has %d rows; at most %d items fit a set, so split it",
          seeds.path(), seeds.rows(), Integer.MAX_VALUE);
    }
    for (NpyFile file : files.values()) {
      if (file.rows() != seeds.rows()) {
        throw Checks.refuse(
            "%s has %d rows but %s has %d; store one row per seed",
            file.path(), file.rows(), seeds.path(), seeds.rows());
      }
    }
    boolean link = seeds.columns() == 2;
    List<Long> negatives =
        NEGATIVES.stream()
            .filter(files::containsKey)
            .map(name -> requireNonNull(files.get(name)).columns())
            .distinct()
            .toList();
    if (!negatives.isEmpty()
        && (!link
            || negatives.size() > 1
            || files.containsKey("labels")
            || files.containsKey("indexes"))) {
      throw entry
          .place()
          .refuse(
              "negative_srcs and negative_dsts need links as seeds, equal shapes, and no labels or indexes; correct this set");
    }
    Set<String> mapped = new HashSet<>(files.keySet());
    mapped.removeIf(name -> requireNonNull(entry.columns().get(name)).inMemory());
    return new SetFiles(
        entry.type(),
        link,
        Metadata.at(entry.place(), () -> bounds(entry.type(), link, metadata)),
        files,
        mapped);
  }

  /** The node count for each column of the seeds. */
  private static int[] bounds(String type, boolean link, Metadata metadata) {
    Map<String, Integer> counts = metadata.nodeCounts();
    if (!link) {
      return new int[] {Checks.known("node type", type, counts)};
    }
    EdgeType edge = EdgeType.of(type);
    return new int[] {
      Checks.known("node type", edge.source(), counts),
      Checks.known("node type", edge.destination(), counts)
    };
  }

  boolean hasNegatives() {
    return NEGATIVES.stream().anyMatch(files::containsKey);
  }

  /** Checks every id and label, keeping nothing in memory. */
  void check(Labels labels) {
    files.forEach(
        (name, file) -> {
          try (TensorLease lease = new TensorLease()) {
            switch (name) {
              case "seeds" -> requireIds(file, file.view(lease), bounds);
              case "negative_srcs" -> requireIds(file, file.view(lease), bounds[0]);
              case "negative_dsts" -> requireIds(file, file.view(lease), bounds[1]);
              case "labels" -> labels.check(file.path(), file.view(lease));
              default -> {}
            }
          }
        });
  }

  /** The columns as batches need them: labels are integers if {@code classIds}, else float32. */
  Map<String, Tensor> load(boolean classIds, TensorLease lease) {
    Map<String, Tensor> columns = new LinkedHashMap<>();
    files.forEach((name, file) -> columns.put(name, column(name, file, classIds, lease)));
    return hasNegatives() ? ListedNegatives.expand(columns, lease) : columns;
  }

  private Tensor column(String name, NpyFile file, boolean classIds, TensorLease lease) {
    DataType wanted = file.type();
    if (name.equals("seeds") || NEGATIVES.contains(name)) {
      wanted = DataType.INT32;
    } else if (name.equals("labels")) {
      wanted = !classIds ? DataType.FLOAT32 : wanted == DataType.INT32 ? wanted : DataType.INT64;
    }
    if (wanted == file.type()) {
      return mapped.contains(name) ? file.view(lease) : file.load(lease);
    }
    try (TensorLease scratch = new TensorLease()) {
      Tensor converted = lease.allocateTable(Device.cpu(), wanted, file.rows(), file.width());
      Conversions.convert(file.view(scratch), converted);
      return converted;
    }
  }

  private static void requireIds(NpyFile file, Tensor ids, int... bounds) {
    DataType type = ids.dataType();
    if (ids.rows() > 0 && (type.isFloat() || type == DataType.BOOL)) {
      throw Checks.refuse(
          "%s holds %s; save node ids as int32 or int64 (numpy.flatnonzero turns a mask into ids)",
          file.path(), type);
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
            "%s: row %d has the id %d, outside the range %s; correct the id, or the node count in metadata.yaml",
            file.path(), i / ids.columns(), id, Checks.range(bound));
      }
    }
  }
}
