package io.graphflux.importer;

import io.graphflux.errors.Checks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the ends of a table's edges. Those with the usual names, or else the first two that can
 * hold ids, are taken only if names or values speak for them, and for no other pair clearly more.
 */
final class Evidence {
  private static final int MOST_CANDIDATES = 12;
  private static final String SHAPE =
      """
      SELECT CASE WHEN regexp_full_match(v, '-?\\d{1,8}(\\.0)?') THEN 'number' WHEN regexp_full_match(v, '\\d+') THEN 'long'
        WHEN regexp_full_match(v, '(\\d{4}[-/]\\d\\d[-/]\\d\\d|\\d\\d?[./]\\d\\d?[./]\\d{4}|\\d\\d?:\\d\\d:\\d\\d)([T .].*)?') THEN 'date'
        WHEN point_number(replace(v, ',', '.')) IS NULL AND v[1] NOT IN ('[', '{') THEN 'word' ELSE 'other' END
      FROM (SELECT %s AS v FROM %s LIMIT 1000) GROUP BY 1 ORDER BY count(*) DESC, 1
      """;

  private final Plan.Edges edges;
  private final Table table;
  private final Rows rows;
  private final Optional<Column> relation;
  private final List<Column> sources;
  private final List<Column> targets;
  private final Map<Column, String> shapes = new HashMap<>();

  Evidence(Context context, Plan.Edges edges) {
    this.edges = edges;
    this.table = edges.table();
    this.rows = new Rows(context, table);
    boolean relations = edges.isUntyped() || !rows.chosen(ColumnRole.RELATION).isEmpty();
    this.relation = rows.take(rows.find(ColumnRole.RELATION).filter(_ -> relations));
    rows.take(rows.find(ColumnRole.WEIGHT));
    rows.take(rows.find(ColumnRole.TIME));
    this.sources = named(ColumnRole.SOURCE);
    this.targets = named(ColumnRole.TARGET);
  }

  /** The column that is chosen for an end, or else those with a usual name, unless of dates. */
  private List<Column> named(ColumnRole end) {
    List<Column> found = rows.all(end);
    return rows.chosen(end).isEmpty()
        ? rows.free().stream().filter(each -> found.contains(each) && !is(each, "date")).toList()
        : rows.take(rows.find(end)).stream().toList();
  }

  /** The commonest kind of value in a column. */
  private String shape(Column column) {
    return shapes.computeIfAbsent(
        column, _ -> table.db().first(SHAPE, column.text(), table).orElse(List.of("")).get(0));
  }

  private boolean is(Column column, String pattern) {
    return shape(column).matches(pattern);
  }

  Ends ends() {
    List<Column> named = Stream.concat(sources.stream(), targets.stream()).toList();
    List<Column> chosen = named.stream().filter(rows.taken()::contains).toList();
    List<Column> free = Stream.concat(chosen.stream(), rows.free().stream()).toList();
    List<Column> from = Ends.namedAfter(edges.type().source(), free);
    List<Column> to = Ends.namedAfter(edges.type().destination(), free);
    boolean typed = from.size() == 1 && to.size() == 1 && !from.equals(to);
    boolean usual = !sources.isEmpty() && !targets.isEmpty();
    int last = usual ? named.stream().mapToInt(free::indexOf).max().orElseThrow() : free.size();
    if (usual && (!chosen.isEmpty() || last < 2)) {
      return pair(sources.getFirst(), targets.getFirst());
    } else if (!usual && chosen.isEmpty() && typed) {
      return new Ends(from.getFirst(), to.getFirst(), relation);
    }
    List<Column> ids = candidates(free.stream().limit(last + 1L).toList(), named);
    List<Ends> pairs = new ArrayList<>();
    for (int a = 0; a < (chosen.isEmpty() ? ids.size() : 1); a++) {
      for (int b = a + 1; b < ids.size(); b++) {
        pairs.add(pair(ids.get(a), ids.get(b)));
      }
    }
    Ends first = usual ? pair(sources.getFirst(), targets.getFirst()) : pairs.getFirst();
    Table head = table.in("(FROM " + table + " LIMIT 100000)");
    if (!usual && chosen.isEmpty() && free.size() > 3) {
      requireNoMatrix(head, free);
    }
    boolean adjacent = free.indexOf(ids.get(1)) == free.indexOf(ids.get(0)) + 1;
    if (ids.size() == 2 && (adjacent || usual || first.areOneKind())) {
      return first;
    }
    // The first rows mostly do. In a sorted table they may share too few ids.
    Overlap overlap = Overlap.of(head, ids);
    return judge(overlap, first, pairs, adjacent)
        .or(() -> judge(Overlap.of(table, ids), first, pairs, adjacent))
        .orElseThrow(() -> question(overlap, first, pairs));
  }

  /** Dates and row numbers are no ends, and fractions only in the first two places. */
  private List<Column> candidates(List<Column> free, List<Column> named) {
    List<Column> all =
        Stream.concat(free.stream().limit(MOST_CANDIDATES), named.stream())
            .distinct()
            .filter(each -> named.contains(each) || !is(each, "date"))
            .filter(each -> named.contains(each) || free.indexOf(each) < 2 || !is(each, "other"))
            .filter(each -> named.contains(each) || free.size() == 2 || !Roles.isIndex(each))
            .toList();
    if (all.size() < 2) {
      throw Checks.refuse(
          "%s has the columns %s, but edges need a source and a target; give --delimiter, or --source-column and --target-column",
          table.origin(), Column.show(table.columns()));
    }
    return all;
  }

  private Ends pair(Column a, Column b) {
    boolean backwards = targets.contains(a) || sources.contains(b) || Ends.runBackwards(a, b);
    return backwards && !sources.contains(a) ? new Ends(b, a, relation) : new Ends(a, b, relation);
  }

  /** A square of numbers, with or without names, or two long rows. */
  private void requireNoMatrix(Table head, List<Column> free) {
    long height = head.size();
    boolean square = height > 2 && (height == free.size() || height == free.size() - 1);
    String flags = "point_number(%s) IN (0, 1)".formatted(free.get(1).text());
    if ((square || (height == 2 && !table.named() && free.size() > 4))
        && free.stream().limit(MOST_CANDIDATES).skip(1).allMatch(each -> is(each, "number|other"))
        && (!square || free.size() > 5 || head.count(flags) == height)) {
      throw Checks.refuse(
          "%s looks like a matrix, or edges side by side; save it with a row an edge, or by scipy.sparse.save_npz; if a row is an edge, give --source-column and --target-column",
          table.origin());
    }
  }

  private Optional<Ends> judge(Overlap overlap, Ends first, List<Ends> pairs, boolean adjacent) {
    List<Column> ids = overlap.columns();
    Column a = ids.get(0);
    Column b = ids.get(1);
    if (ids.size() > 2 && first.columns().equals(List.of(a, b)) && !sources.contains(a)) {
      Ends later = pair(b, ids.get(2));
      boolean key = overlap.isUnique(a) && !isFirm(overlap, first);
      if ((key || Column.plain(a.name()).equals("id")) && later.areOneKind()) {
        return Optional.of(later);
      }
      Ends triples = withRelation(overlap, pair(a, ids.get(2)));
      boolean words = !table.named() && is(a, "word") && is(b, "word") && isFirm(overlap, triples);
      if (words && triples.relation().isPresent() && overlap.shared(a, b) == 0) {
        return Optional.of(triples);
      }
    }
    boolean firm = isFirm(overlap, first);
    double most = Math.max(2, 1.5 * overlap.score(first));
    Predicate<Ends> better = other -> overlap.score(other) > most;
    Predicate<Ends> firmer = other -> isFirm(overlap, other) && (!firm || better.test(other));
    boolean rival = pairs.stream().anyMatch(firm && targets.isEmpty() ? firmer : firmer.or(better));
    boolean oneSpace = overlap.nests(pair(a, b)) && overlap.share(pair(a, b)) >= 0.25;
    boolean attributes = ids.stream().skip(2).allMatch(other -> isAttribute(overlap, a, other));
    boolean alone = attributes && is(a, shape(b)) && !overlap.isUnique(a);
    return Optional.of(first).filter(_ -> !rival && (firm || (adjacent && (oneSpace || alone))));
  }

  /** Whether names or shared words join two columns, and not just numbers, which may coincide. */
  private boolean isFirm(Overlap overlap, Ends ends) {
    boolean usual = sources.contains(ends.source()) && targets.contains(ends.target());
    boolean alike = ends.areRoles() || ends.columns().stream().allMatch(c -> is(c, "word"));
    boolean flags =
        overlap.rows() > 20 && ends.columns().stream().anyMatch(c -> overlap.distinct(c) <= 2);
    return !flags && (usual || ends.areOneKind() || (alike && overlap.nests(ends)));
  }

  /** A number beside words, a time beside shorter numbers, or a few values, as a rating has. */
  private boolean isAttribute(Overlap overlap, Column end, Column column) {
    long distinct = overlap.distinct(column);
    boolean numbers = !is(column, "word");
    return !Roles.isKey(column)
        && ((numbers && !is(end, "long|" + shape(column)))
            || (distinct <= 10 && (numbers || 2 * distinct <= overlap.rows())));
  }

  /** The few values between a first and a third column of one kind are relations. */
  private Ends withRelation(Overlap overlap, Ends ends) {
    List<Column> ids = overlap.columns();
    boolean room = edges.isUntyped() && relation.isEmpty() && (ids.size() == 3 || !table.named());
    boolean outer = ids.indexOf(ends.source()) == 0 && ids.indexOf(ends.target()) == 2;
    boolean few = 2 * overlap.distinct(ids.get(1)) <= Math.max(4, overlap.distinct(ids.get(0)));
    boolean alike = is(ends.source(), shape(ends.target())) && !is(ids.get(1), "other");
    boolean triples = room && outer && few && alike;
    return triples ? new Ends(ends.source(), ends.target(), Optional.of(ids.get(1))) : ends;
  }

  /** Offers the first pair, and the likeliest of the others. */
  private RuntimeException question(Overlap overlap, Ends first, List<Ends> pairs) {
    Comparator<Ends> likelihood =
        Comparator.comparing((Ends ends) -> isFirm(overlap, ends))
            .thenComparingDouble(overlap::score)
            .thenComparing(ends -> is(ends.source(), shape(ends.target())));
    Stream<Ends> other =
        pairs.stream().filter(Predicate.not(first::equals)).max(likelihood).stream();
    AmbiguousInputException question =
        Context.ask(
            "%s does not say which columns are the ends of its edges; these are the likeliest",
            table.origin());
    for (Ends ends :
        Stream.concat(Stream.of(first), other).sorted(likelihood.reversed()).toList()) {
      double share = overlap.share(ends);
      boolean doubt = share > 0 && (ends.haveNames() ? !ends.areOneKind() : share < 0.5);
      new IdSpaces(rows.context(), edges).offer(question, withRelation(overlap, ends), doubt);
    }
    return question;
  }
}
