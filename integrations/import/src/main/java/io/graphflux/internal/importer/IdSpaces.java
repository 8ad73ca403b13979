package io.graphflux.internal.importer;

import io.graphflux.importer.AmbiguousInputException;
import io.graphflux.importer.AmbiguousInputException.Reading;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells whether both ends number the same nodes, or two kinds such as users and films. */
final class IdSpaces {
  static final String DIRECTION = "source|src|from|origin|target|dst|dest|destination|to";
  private static final String ROLE =
      DIRECTION
          + "|start|end|head|tail|init|term|left|right|first|second|a|b|ids?|idx|index|node|vertex|parent|child|citing|cited|sender|receiver|recipient|subject|object|follow(er|ee|ed|ing)";
  private static final String PAIR =
      "u/v|i/j|x/y|[hs]/[tdo]|ego/alter|caller/callee|.*/(friend|neighbou?r)|row/col(umn)?";

  private IdSpaces() {}

  private static Stream<String> words(String name) {
    return Stream.of(name.split("\\P{L}+|(?<=\\p{Ll})(?=\\p{Lu})", -1))
        .map(word -> word.toLowerCase(Locale.ROOT));
  }

  /** What a column names, without its place in an edge: "user" for fromUserId. */
  private static String kind(String name) {
    return words(name)
        .map(word -> word.replaceFirst("(?<=.)id$", ""))
        .filter(word -> !word.matches(ROLE))
        .collect(Collectors.joining());
  }

  static boolean hasWord(Column column, String pattern) {
    return words(column.name()).anyMatch(word -> word.matches(pattern));
  }

  static boolean areOneKind(String source, String target) {
    return kind(source).equals(kind(target)) || (kind(source) + "/" + kind(target)).matches(PAIR);
  }

  static List<Column> namedAfter(String type, List<Column> columns) {
    List<String> names = List.of(Column.plain(type), Column.plain(type).replaceFirst("s$", ""));
    return columns.stream()
        .filter(column -> !type.isEmpty() && names.contains(kind(column.name())))
        .toList();
  }

  /** Refuses stored edges without types if ids that both ends have may mean different nodes. */
  static void requireOne(Context context, Plan.Edges edges, Ends ends, Table stored) {
    if (!mayBeTwo(context, edges)
        || (stored.named() ? ends.arePair() : !looksLikeRatings(stored, ends))) {
      return;
    }
    String query =
        """
        SELECT count(k) FILTER (s AND d), count(*) FILTER (s AND d), least(count_if(s), count_if(d)) FROM (
          SELECT k, bool_or(e) AS s, bool_or(NOT e) AS d FROM (
            SELECT s_k AS k, s_t AS t, true AS e FROM %1$s UNION ALL SELECT d_k, d_t, false FROM %1$s) GROUP BY k, t)
        """;
    long[] both = stored.db().numbers(query, stored);
    // Numbers coincide by chance. Names that most nodes of one end share with the other do not.
    if (both[0] > 0 || (both[1] > 0 && 2 * both[1] < both[2])) {
      throw new AmbiguousInputException(
          "%s: %s ids occur both in the column %s and in %s, which may number different kinds of node"
              .formatted(stored.origin(), both[1], ends.source(), ends.target()),
          readings(context, edges, ends, true));
    }
  }

  /** Without names: the sources count up with no gap, and the targets do over another range. */
  private static boolean looksLikeRatings(Table table, Ends ends) {
    String extent = "SELECT min(s_k), max(s_k), min(d_k), max(d_k), count_if(s_k = d_k) FROM ";
    long[] ids = table.db().numbers(extent + table);
    boolean apart = Math.abs(ids[1] - ids[3]) >= Math.max(3, Math.min(ids[1], ids[3]) / 4);
    boolean list = ends.source().kind() == Column.Kind.TEXT && ends.relation().isEmpty();
    if (!list || !apart || ids[0] > 1 || (table.columns().size() == 2 && table.size() < 100)) {
      return false;
    }
    long[] distinct =
        table.db().numbers("SELECT count(DISTINCT s_k), count(DISTINCT d_k) FROM " + table);
    boolean gapless = ids[0] == ids[2] && distinct[1] == ids[3] - ids[2] + 1;
    return distinct[0] == ids[1] - ids[0] + 1 && (ids[4] > 0 || gapless);
  }

  private static boolean mayBeTwo(Context context, Plan.Edges edges) {
    return edges.isUntyped() && !context.settings().oneIdSpace;
  }

  /** The readings that have these ends: with two node types too, where there is a doubt. */
  static List<Reading> readings(Context context, Plan.Edges edges, Ends ends, boolean doubt) {
    Table table = edges.table();
    List<String> columns =
        doubt && table.columns().size() == 2 ? new ArrayList<>() : ends.flags(table);
    String meaning = "edges from " + ends;
    if (!mayBeTwo(context, edges) || !(doubt || (table.named() && !ends.arePair()))) {
      return List.of(new Reading(meaning, columns));
    }
    List<String> types = List.of(kind(ends.source().name()), kind(ends.target().name()));
    types = types.contains("") ? List.of("user", "item") : types;
    boolean ratings = Roles.named(table.columns(), List.of("rating")).isPresent();
    List<String> nodeFlags = context.settings().nodeFlags();
    List<Reading> readings = new ArrayList<>();
    for (String described : nodeFlags.isEmpty() ? types.subList(0, 1) : types) {
      List<String> flags = new ArrayList<>(columns);
      flags.addAll(List.of("--edges", String.join(ratings ? ":rates:" : ":to:", types) + "="));
      nodeFlags.forEach(flag -> flags.addAll(List.of(flag, described + "=")));
      String note = nodeFlags.isEmpty() ? "" : ", and the other inputs describe each " + described;
      readings.add(new Reading(meaning + ", between two kinds of node" + note, flags));
    }
    columns.add("--one-id-space");
    readings.add(new Reading(meaning + ", among one kind of node", columns));
    return readings;
  }
}
