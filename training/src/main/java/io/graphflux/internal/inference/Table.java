package io.graphflux.internal.inference;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A row for each node of one type: a feature, or what one pass computes from earlier tables. */
public final class Table {
  private static final AtomicLong CREATED = new AtomicLong();

  /** Computes the rows of a chunk's nodes. Several threads may call it at once. */
  public interface Rows {
    Value of(Tape tape, Chunk chunk);
  }

  private final long number = CREATED.getAndIncrement();
  private final String nodeType;
  private final int width;
  final @Nullable Table own;
  final List<Table> others;
  final @Nullable Rows rows;
  private @Nullable Feature contents;

  /** Whether it may be much faster to read in the order of the ids, as a disk is. */
  boolean sequential;

  /** The row of each node in the contents; null if that is its id. */
  @Nullable Tensor ranks;

  /**
   * A table to be computed.
   *
   * @param own read only at a chunk's own nodes, so that the result may overwrite it
   * @param others read at any node
   */
  public Table(
      String nodeType, int width, @Nullable Table own, List<Table> others, @Nullable Rows rows) {
    this.nodeType = nodeType;
    this.width = width;
    this.own = own;
    this.others = others;
    this.rows = rows;
  }

  public static Table of(String nodeType, Feature feature, boolean sequential) {
    Table table = new Table(nodeType, feature.columns(), null, List.of(), null);
    table.keepIn(feature);
    table.sequential = sequential;
    return table;
  }

  /** The tables to compute for {@code results}, these included, in the order of their creation. */
  public static List<Table> passes(Collection<Table> results) {
    Set<Table> needed = new HashSet<>();
    for (Deque<Table> open = new ArrayDeque<>(results); !open.isEmpty(); ) {
      Table table = open.remove();
      if (table.rows != null && needed.add(table)) {
        open.addAll(table.reads());
      }
    }
    return needed.stream().sorted(Comparator.comparingLong(table -> table.number)).toList();
  }

  /** This computed table, with {@code last} applied to its rows in the same pass. */
  public Table then(BiFunction<Tape, Value, Value> last) {
    Rows first = requireNonNull(rows);
    return new Table(
        nodeType, width, own, others, (tape, chunk) -> last.apply(tape, first.of(tape, chunk)));
  }

  /** The index of the last of {@code passes} that reads this table, or -1. */
  public int lastReaderAmong(List<Table> passes) {
    int index = passes.size() - 1;
    while (index >= 0 && !passes.get(index).reads().contains(this)) {
      index--;
    }
    return index;
  }

  public List<Table> reads() {
    return Stream.concat(Stream.ofNullable(own), others.stream()).toList();
  }

  public String nodeType() {
    return nodeType;
  }

  public int width() {
    return width;
  }

  /** Says where later passes find the rows. */
  public void keepIn(Feature feature) {
    contents = feature;
  }

  Feature contents() {
    return requireNonNull(contents);
  }
}
