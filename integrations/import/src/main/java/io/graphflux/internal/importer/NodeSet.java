package io.graphflux.internal.importer;

import io.graphflux.internal.Checks;
import io.graphflux.internal.files.Io;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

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

  /** A place where ids occur: a query of {@code id_k, id_t} and the row {@code r}. */
  record Use(String origin, String query) {
    static Use of(Table table, Column id) {
      return new Use(
          table.origin(),
          "(SELECT %s, %s AS r FROM %s)".formatted(id.asId("id"), table.row(), table.relation()));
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
    return new NodeSet(
        range.origin(),
        range.count(),
        range.firstId() == 0
            ? Optional.empty()
            : Optional.of(
                db.store(
                    range.origin(),
                    "SELECT i + %s AS id_k, NULL::VARCHAR AS id_t, i::INTEGER AS node FROM range(%s) r(i)"
                        .formatted(range.firstId(), range.count()))),
        false);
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
    String ids =
        db.store(
            origin,
            "SELECT id_k, id_t, (row_number() OVER (ORDER BY %s) - 1)::INTEGER AS node FROM %s ORDER BY node"
                .formatted(order, distinctIds));
    return new NodeSet(origin, count, Optional.of(ids), found[1] > 0);
  }

  /**
   * The join that makes {@link #node} known for the id in the columns {@code END_k, END_t} of
   * {@code e}.
   */
  String join(String end) {
    String same =
        text
            ? "e.%1$s_k IS NOT DISTINCT FROM %1$s_map.id_k AND e.%1$s_t IS NOT DISTINCT FROM %1$s_map.id_t"
            : "e.%1$s_k = %1$s_map.id_k";
    return ids.map(table -> " JOIN " + table + " " + end + "_map ON " + same.formatted(end))
        .orElse("");
  }

  String node(String end) {
    return ids.isPresent() ? end + "_map.node" : "e." + end + "_k::INTEGER";
  }

  /** Those of a query's rows whose ids are no nodes. */
  String unknown(String query) {
    return ids.map(
            table ->
                "%s e ANTI JOIN %s i ON e.id_k IS NOT DISTINCT FROM i.id_k AND e.id_t IS NOT DISTINCT FROM i.id_t"
                    .formatted(query, table))
        .orElse("%s WHERE id_k IS NULL OR id_k < 0 OR id_k >= %s".formatted(query, count));
  }

  /** Refuses the earliest use of an id that is no node. */
  void requireKnown(Database db, List<Use> uses, String remedy) {
    String all =
        IntStream.range(0, uses.size())
            .mapToObj(
                i ->
                    "SELECT %s AS place, r, %s FROM %s"
                        .formatted(i, ID, unknown(uses.get(i).query())))
            .collect(Collectors.joining(" UNION ALL "));
    db.first(all + " ORDER BY r, place")
        .ifPresent(
            found -> {
              throw Checks.refuse(
                  "%s: data row %s has the id \"%s\", which is not among the %d nodes of %s%s; %s",
                  uses.get(Integer.parseInt(found.get(0))).origin(),
                  found.get(1),
                  Io.excerpt(found.get(2)),
                  count,
                  origin,
                  ids.isPresent() ? "" : " (" + Checks.range(count) + ")",
                  remedy);
            });
  }

  /** Refuses a stored table in which an id is missing or repeated. */
  static void requireDistinct(Database db, Table table, Column id) {
    table.require(db, id, id.sql() + " IS NULL", "give every row an id, or remove the row");
    db.first(
            "SELECT min(%1$s, 2)[2] AS again, %2$s, min(%1$s) FROM %3$s GROUP BY 2 HAVING count(*) > 1 ORDER BY again"
                .formatted(table.row(), id.text(), table.relation()))
        .ifPresent(
            found -> {
              throw table.refuse(
                  found.get(0),
                  id,
                  found.get(1),
                  "so has data row "
                      + found.get(2)
                      + ", so list each node once, or name the column of ids with --id-column");
            });
  }

  /** Says how ids are kept, and what in them suggests a slip. */
  void describe(Context context, String type) {
    context.note(
        "%,d nodes%s; %s",
        count,
        Checks.ofType(type),
        ids.isEmpty()
            ? "their ids are " + Checks.range(count)
            : "their ids are "
                + (text ? "text" : "numbers")
                + ", and are stored with the data set");
    if (!text) {
      return;
    }
    Database db = context.db();
    String table = ids.orElseThrow();
    List<String> words =
        db.first(
                "SELECT count(id_t), min(id_t), bool_and(regexp_full_match(%s, '[-+.,\\deE\\pZ]+')) FROM %s"
                    .formatted(ID, table))
            .orElseThrow();
    if (2 * Long.parseLong(words.get(0)) < count || words.get(2).equals("true")) {
      context.note(
          "%s of those ids are not plain whole numbers, such as \"%s\"",
          words.get(0), Io.excerpt(words.get(1)));
    }
    db.first(
            "SELECT min(%1$s) AS a, max(%1$s) FROM %2$s GROUP BY regexp_replace(rtrim(lower(%1$s), '.'), '^\\+?0*(\\d+)(\\.0*)?$', '\\1') HAVING count(*) > 1 ORDER BY a"
                .formatted(ID, table))
        .ifPresent(
            pair ->
                context.note(
                    "ids that differ only in zeros, letter case or a full stop are different nodes, such as %s",
                    Context.list(pair)));
  }
}
