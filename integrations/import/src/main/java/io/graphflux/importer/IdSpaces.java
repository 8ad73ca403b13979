package io.graphflux.importer;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Tells whether both ends number the same nodes, or two kinds such as users and films. */
record IdSpaces(Context context, Plan.Edges edges) {

  /** Refuses stored edges without types if ids that both ends have may mean different nodes. */
  void requireOne(Ends ends, Table stored) {
    if (!mayBeTwo() || (ends.haveNames() ? ends.areOneKind() : !looksLikeRatings(stored, ends))) {
      return;
    }
    Column s = new Column("", "coalesce(s_t, s_k::VARCHAR)", Column.Kind.TEXT);
    Column d = new Column("", "coalesce(d_t, d_k::VARCHAR)", Column.Kind.TEXT);
    Ends both = new Ends(s, d, Optional.empty());
    Overlap ids = Overlap.of(stored, both.columns());
    // Numbers coincide by chance, unless roles have much the same ones or form a hierarchy.
    boolean one =
        2 * stored.count("s_k IS NULL OR d_k IS NULL") > ids.rows()
            || (ends.areRoles() && (ids.share(both) > 0.5 || ids.isUnique(s) || ids.isUnique(d)));
    if (ids.shared(s, d) > 0 && !(one && ids.nests(both))) {
      String finding =
          "%s: %s ids occur both in the column %s and in %s, which may number different kinds of node"
              .formatted(stored.origin(), ids.shared(s, d), ends.source(), ends.target());
      throw offer(new AmbiguousInputException(finding), ends, true);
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

  private boolean mayBeTwo() {
    return edges.isUntyped() && !context.settings().oneIdSpace;
  }

  /** Adds the readings that have these ends: with two node types too, where there is a doubt. */
  AmbiguousInputException offer(AmbiguousInputException question, Ends ends, boolean doubt) {
    Table table = edges.table();
    String meaning = "edges from " + ends;
    if (!mayBeTwo() || !doubt) {
      return question.or(meaning, ends.flags(table, List.of()));
    }
    List<String> kinds = List.of(Ends.kind(ends.source()), Ends.kind(ends.target()));
    List<String> types = kinds.contains("") ? List.of("user", "item") : kinds;
    boolean ratings = !Roles.named(table.columns(), List.of("rating")).isEmpty();
    String type = String.join(ratings ? ":rates:" : ":to:", types);
    Set<String> nodeFlags = context.settings().aboutNodes.keySet();
    for (String described : nodeFlags.isEmpty() ? types.subList(0, 1) : types) {
      List<String> flags = new ArrayList<>(List.of("--edges", type + "="));
      nodeFlags.forEach(flag -> flags.addAll(List.of(flag, described + "=")));
      String note = nodeFlags.isEmpty() ? "" : ", and the other inputs describe each " + described;
      question.or(meaning + ", between two kinds of node" + note, ends.flags(table, flags));
    }
    return question.or(
        meaning + ", among one kind of node", ends.flags(table, List.of("--one-id-space")));
  }
}
