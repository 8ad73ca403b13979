package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.util.List;
import java.util.Optional;

/**
 * The nodes of one type, and the numbers that their ids map to.
 *
 * @param origin the input that lists or counts them
 * @param ids a table of {@code id_k, id_t, node} in the order of the nodes; none if each id is its
 *     node's number
 */
record NodeSet(String origin, int count, Optional<String> ids, boolean text) {
  private static final int MOST_NODES = Integer.MAX_VALUE - 16;

  /** An id as text. */
  static final String ID = "coalesce(id_t, id_k::VARCHAR)";

  /** The condition that the ids of {@code e} and {@code i} are the same. */
  static final String SAME =
      "e.id_k IS NOT DISTINCT FROM i.id_k AND e.id_t IS NOT DISTINCT FROM i.id_t";

  /** A place where ids occur. As text, a query of {@code id_k, id_t} and the row {@code r}. */
  record Use(String origin, String query) {
    static Use of(Table table, Column id) {
      String query = "(SELECT %s, %s AS r FROM %s)".formatted(id.asId("id"), table.row(), table);
      return new Use(table.origin(), query);
    }

    @Override
    public String toString() {
      return query;
    }
  }

  static int checkedCount(String origin, long count) {
    if (count < 0 || count > MOST_NODES) {
      throw Checks.refuse(
          "%s has %d nodes of one type; the limit is %d, so split them into types",
          origin, count, MOST_NODES);
    }
    return (int) count;
  }

  static NodeSet of(Database db, Plan.Range range) {
    Optional<String> ids = Optional.of(range).filter(_ -> range.firstId() != 0).map(NodeSet::list);
    return new NodeSet(range.origin(), range.count(), ids.map(db::store), false);
  }

  private static String list(Plan.Range range) {
    return "(SELECT i + %s AS id_k, NULL::VARCHAR AS id_t, i::INTEGER AS node FROM range(%s) r(i))"
        .formatted(range.firstId(), range.count());
  }

  /**
   * Numbers distinct ids in the {@code order} given. If they are just the numbers from 0, and
   * {@code mayReorder}, each keeps its own.
   */
  static NodeSet of(
      Database db, String origin, String distinctIds, String order, boolean mayReorder) {
    long[] found =
        db.numbers("SELECT count(*), count(id_t), min(id_k), max(id_k) FROM " + distinctIds);
    int count = checkedCount(origin, found[0]);
    boolean dense = found[1] == 0 && (count == 0 || (found[2] == 0 && found[3] == count - 1));
    if (dense && (mayReorder || db.count(distinctIds + " WHERE id_k <> r - 1") == 0)) {
      return new NodeSet(origin, count, Optional.empty(), false);
    }
    String numbered =
        "SELECT id_k, id_t, (row_number() OVER (ORDER BY %s) - 1)::INTEGER AS node FROM %s ORDER BY node";
    return new NodeSet(
        origin, count, Optional.of(db.store(numbered, order, distinctIds)), found[1] > 0);
  }

  /** The join that makes {@link #node} known for the id in {@code e.END_k, e.END_t}. */
  String join(String end) {
    String same =
        (text ? SAME : "e.id_k = i.id_k")
            .replace("e.id", "e." + end)
            .replace("i.id", end + "_map.id");
    return ids.map(table -> " JOIN " + table + " " + end + "_map ON " + same).orElse("");
  }

  String node(String end) {
    return ids.isPresent() ? end + "_map.node" : "e." + end + "_k::INTEGER";
  }

  /** The condition that the id in {@link #join}'s columns is a node's. */
  String holds(String end) {
    return ids.isPresent() ? "true" : "e.%s_k BETWEEN 0 AND %s".formatted(end, count - 1);
  }

  /** These nodes, and after them those of a query's distinct ids that are none yet. */
  NodeSet and(Database db, String distinctIds) {
    String own = ids.orElse(list(new Plan.Range(origin, count, 0)));
    String all =
        "SELECT id_k, id_t, node + 1 AS r FROM %s UNION ALL SELECT id_k, id_t, %s + row_number() OVER (ORDER BY id_k, id_t) FROM %s";
    return of(db, origin, db.store(all, own, count, unknown(distinctIds)), "r", false);
  }

  /** Those of a query's rows whose ids are no nodes. */
  String unknown(Object query) {
    return ids.map(table -> query + " e ANTI JOIN " + table + " i ON " + SAME)
        .orElse(query + " WHERE id_k IS NULL OR id_k < 0 OR id_k >= " + count);
  }

  /** A sentence on the first use of an id that is no node, or an empty text. */
  String firstUnknown(Database db, List<Use> uses) {
    String range = ids.isPresent() ? "" : " (" + Checks.range(count) + ")";
    for (Use use : uses) {
      for (List<String> found :
          db.rows("SELECT r, %s FROM %s ORDER BY r LIMIT 1", ID, unknown(use))) {
        return "%s: data row %s has the id \"%s\", which is not among the %s nodes of %s%s"
            .formatted(use.origin(), found.get(0), Io.excerpt(found.get(1)), count, origin, range);
      }
    }
    return "";
  }

  /** Refuses a stored table in which an id is missing or repeated. */
  static void requireDistinct(Table table, Column id) {
    table.require(id, id.sql() + " IS NULL", "give every row an id, or remove the row");
    String twice =
        "SELECT min(%1$s, 2)[2] AS again, %2$s, min(%1$s) FROM %3$s GROUP BY 2 HAVING count(*) > 1 ORDER BY again"
            .formatted(table.row(), id.sql(), table);
    String fault =
        "data row %s has \"%s\" as its id, and so has data row %s; list each node once, or name the column of ids with --id-column";
    table.db().refuseAny(table.origin(), twice, fault);
  }

  /** Says how ids are kept, and what in them suggests a slip. */
  void describe(Context context, String type) {
    String stored = (text ? "text" : "numbers") + ", and are stored with the data set";
    String kept = ids.isEmpty() ? Checks.range(count) : stored;
    context.note("%,d nodes%s; their ids are %s", count, Checks.ofType(type), kept);
    if (!text) {
      return;
    }
    String words =
        "SELECT count(id_t), min(id_t) FROM %2$s HAVING 2 * count(id_t) < count(*) OR bool_and(regexp_full_match(%1$s, '[-+.,\\deE\\pZ]+'))";
    for (List<String> found : context.db().rows(words, ID, ids.orElseThrow())) {
      context.note(
          "%s of those ids are not plain whole numbers, such as \"%s\"",
          found.get(0), Io.excerpt(found.get(1)));
    }
    String alike =
        "SELECT min(%1$s) AS a, max(%1$s) FROM %2$s GROUP BY regexp_replace(rtrim(lower(nfc_normalize(trim(%1$s))), '.'), '^\\+?0*(\\d+)(\\.0*)?$', '\\1') HAVING count(*) > 1 ORDER BY a LIMIT 1";
    for (List<String> pair : context.db().rows(alike, ID, ids.orElseThrow())) {
      context.note(
          "ids that differ only in zeros, blanks, accents, letter case or a full stop are different nodes, such as %s",
          Context.list(pair));
    }
  }
}
