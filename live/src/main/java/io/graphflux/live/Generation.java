package io.graphflux.live;

import io.graphflux.device.Lease;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/**
 * What the versions between two merges share. Its memory is freed once a later generation has
 * replaced it and its last reader has left.
 */
final class Generation {
  /** One type's edges, and the changes since they were merged. */
  record Edges(MergedEdges merged, ChangeLog log) {}

  /** By edge type, in the graph's order. */
  final List<Edges> edges;

  /** By the number of the column. */
  final List<Table> tables;

  /** The readers, and one more until it is replaced. */
  private final AtomicInteger users = new AtomicInteger(1);

  Generation(List<Edges> edges, List<Table> tables) {
    this.edges = edges;
    this.tables = tables;
    edges.forEach(own -> own.merged.users().incrementAndGet());
  }

  /** False if it has been freed. */
  boolean enter() {
    return users.getAndUpdate(count -> count == 0 ? 0 : count + 1) > 0;
  }

  void leave() {
    if (users.decrementAndGet() == 0) {
      for (Edges own : edges) {
        if (own.merged.users().decrementAndGet() == 0) {
          own.merged.lease().close();
        }
      }
    }
  }

  /**
   * Merges the changes up to a version, while later ones are added. Taking the result carries those
   * over, so nobody may add then. If it is never taken, closing {@code work} frees it.
   */
  Supplier<Generation> merged(Version version, Lease work) {
    Shape shape = version.shape;
    List<Supplier<Edges>> nextEdges = new ArrayList<>();
    List<Supplier<Table>> nextTables = new ArrayList<>();
    for (Table table : tables) {
      FeatureKey key = table.column().key();
      boolean nodes = key.domain() == FeatureKey.Domain.NODE;
      nextTables.add(
          nodes ? table.merged(version.number(), version.nodeCount(key.type())) : () -> table);
    }
    for (EdgeType type : shape.edgeTypes) {
      Edges old = edges.get(nextEdges.size());
      int changes = old.log.count(version.number());
      if (changes == 0 && old.merged.earliest() >= version.position.expiredBefore()) {
        nextEdges.add(() -> old);
        continue;
      }
      List<Column> columns = shape.ofEdges(type.name());
      long stored = columns.isEmpty() ? Long.MAX_VALUE : columns.getFirst().base().rows();
      LongStream.Builder gone = LongStream.builder();
      RowReader rows = version.rows(type.name());
      rows.gone =
          id -> {
            if (id >= stored) {
              gone.add(id);
            }
          };
      long most = old.merged.rows().sources().rows() + changes;
      long idCount = version.edgeCount(type.name());
      MergedEdges all =
          MergedEdges.owning(
              lease ->
                  new EdgeWriter(rows, most, idCount, lease)
                      .write(
                          version.nodeCount(type.source()),
                          version.nodeCount(type.destination()),
                          idCount));
      work.onClose(new Generation(List.of(new Edges(all, old.log)), List.of())::leave);
      nextEdges.add(() -> new Edges(all, old.log.from(changes)));
      long[] ids = gone.build().toArray();
      columns.forEach(
          own -> nextTables.set(own.number(), tables.get(own.number()).withoutEdges(ids)));
    }
    return () ->
        new Generation(
            nextEdges.stream().map(Supplier::get).toList(),
            nextTables.stream().map(Supplier::get).toList());
  }
}
