package io.graphflux.internal.importer;

import io.graphflux.importer.AmbiguousInputException;
import io.graphflux.importer.AmbiguousInputException.Reading;
import io.graphflux.importer.ColumnRole;
import io.graphflux.internal.Checks;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The columns that make a table's edges. Without a choice or the usual names they are the first
 * two, unless the names or the first rows speak for others.
 */
record Ends(Column source, Column target, Optional<Column> relation) {
  private static final int MOST_CANDIDATES = 16;

  static Ends of(Context context, Plan.Edges edges) {
    Table table = edges.table();
    Rows rows = new Rows(context, table, "", new ArrayList<>());
    boolean relations = edges.isUntyped() || !rows.chosen(ColumnRole.RELATION).isEmpty();
    Optional<Column> relation = rows.take(rows.find(ColumnRole.RELATION).filter(_ -> relations));
    Optional<Column> source = rows.take(rows.find(ColumnRole.SOURCE));
    Optional<Column> target = rows.find(ColumnRole.TARGET);
    if (source.isPresent() && target.isPresent()) {
      return new Ends(source.get(), target.get(), relation);
    }
    source.ifPresent(rows.taken()::remove);
    rows.find(ColumnRole.WEIGHT).ifPresent(rows.taken()::add);
    rows.find(ColumnRole.TIME).ifPresent(rows.taken()::add);
    List<Column> free = new ArrayList<>(rows.free());
    Optional<Column> lone = source.or(() -> target);
    boolean chosen = lone.isPresent() && !free.contains(lone.get());
    String index = "|edgeid|index|unnamed0" + (chosen ? "|id" : "");
    if (free.size() > (chosen ? 1 : 2) && Column.plain(free.getFirst().name()).matches(index)) {
      free.removeFirst();
    }
    lone.filter(_ -> chosen).ifPresent(free::addFirst);
    if (free.size() < 2) {
      throw Checks.refuse(
          "%s has the columns %s, but edges need a source and a target; give --delimiter, or --source-column and --target-column",
          table.origin(), Column.show(table.columns()));
    }
    List<Column> from = IdSpaces.namedAfter(edges.type().source(), free);
    List<Column> to = IdSpaces.namedAfter(edges.type().destination(), free);
    if (!chosen && from.size() == 1 && to.size() == 1 && !from.equals(to)) {
      return new Ends(from.getFirst(), to.getFirst(), relation);
    }
    Ends first = new Ends(free.get(0), free.get(1), relation);
    boolean backwards =
        source.equals(Optional.of(first.target)) || target.equals(Optional.of(first.source));
    first = backwards ? first.swapped() : chosen ? first : first.forwards();
    return chosen || free.size() == 2 ? first : first.confirm(context, edges, free, lone);
  }

  /** The other way round, if their names are such as to_user and from_user. */
  private Ends forwards() {
    boolean backwards =
        IdSpaces.hasWord(source, "to|dst|target") && IdSpaces.hasWord(target, "from|src|source");
    return backwards ? swapped() : this;
  }

  private Ends swapped() {
    return new Ends(/* source= */ target, /* target= */ source, relation);
  }

  /** These ends, others that are certain, or a refusal with each reading. */
  private Ends confirm(
      Context context, Plan.Edges edges, List<Column> free, Optional<Column> usual) {
    Table table = edges.table();
    boolean id = Column.plain(free.getFirst().name()).equals("id");
    Ends later = new Ends(free.get(1), free.get(2), relation).forwards();
    FirstColumns sample = FirstColumns.of(table, free);
    if (table.named() && later.arePair() && (id || sample.countsRows())) {
      return later;
    } else if (table.named() && arePair() && !id) {
      return this;
    }
    Set<Ends> others = new LinkedHashSet<>();
    boolean nameless = !table.named() && edges.isUntyped();
    if (relation.isEmpty() && sample.mayBeTriples(nameless)) {
      Ends triples = new Ends(free.get(0), free.get(2), Optional.of(free.get(1)));
      if (nameless && sample.areTriples()) {
        return triples;
      }
      others.add(triples);
    }
    if (id || sample.startsLate(Roles.isKey(free.get(0)) && Roles.isKey(free.get(2)))) {
      others.add(later);
    }
    int candidates = table.named() ? Math.min(free.size(), MOST_CANDIDATES) : 0;
    for (int b = 2; b < candidates; b++) {
      boolean directed = edges.isUntyped() && IdSpaces.hasWord(free.get(b), IdSpaces.DIRECTION);
      for (int a = 0; a < (directed ? b : 2); a++) {
        Ends pair = new Ends(free.get(a), free.get(b), relation).forwards();
        if (pair.arePair() || (a < 2 && directed && usual.equals(Optional.of(free.get(b))))) {
          others.add(pair);
        }
      }
    }
    boolean matrix = sample.isMatrix(free.size());
    if (others.isEmpty() && !matrix) {
      return this;
    }
    others.add(this);
    List<Reading> readings = new ArrayList<>();
    others.forEach(ends -> readings.addAll(IdSpaces.readings(context, edges, ends, false)));
    String finding =
        matrix
            ? " looks like a matrix, or edges side by side; save it with a row an edge, or by scipy.sparse.save_npz"
            : " does not say which columns are the ends of its edges";
    throw new AmbiguousInputException(table.origin() + finding, readings);
  }

  boolean arePair() {
    return IdSpaces.areOneKind(source.name(), target.name());
  }

  /** The flags that choose these columns. */
  List<String> flags(Table table) {
    List<String> flags = new ArrayList<>(List.of("--source-column", table.flag(source)));
    flags.addAll(List.of("--target-column", table.flag(target)));
    relation.ifPresent(column -> flags.addAll(List.of("--relation-column", table.flag(column))));
    return flags;
  }

  @Override
  public String toString() {
    String kind = relation.map(column -> ", with their relation in " + column).orElse("");
    return "the column " + source + " to " + target + kind;
  }
}
