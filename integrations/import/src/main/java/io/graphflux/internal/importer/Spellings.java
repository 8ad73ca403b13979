package io.graphflux.internal.importer;

import io.graphflux.importer.AmbiguousInputException;
import io.graphflux.importer.AmbiguousInputException.Reading;
import io.graphflux.internal.Checks;
import io.graphflux.internal.files.Io;
import java.util.List;

/**
 * Where only the edges list the nodes, any slip would become a node. This refuses the sure ones.
 */
final class Spellings {
  static final Reading TRIM =
      new Reading("if blanks around an id, and its accents' form, do not matter", "--trim-ids");

  private static final String UNIT = "regexp_full_match(id_t, '-+|\\(.*\\)|\\[.*\\]')";

  /** Among numbers: a missing value, or a spreadsheet's second spelling of a number. */
  private static final String SLIPS =
      """
      SELECT id_t FROM %1$s WHERE id_t IS NOT NULL AND (
        regexp_matches(id_t, '^-?\\d+(\\.0+|\\.\\d+[eE][-+]?\\d+|[eE][-+]\\d+)$')
          AND try_cast(id_t AS DOUBLE) IN (SELECT id_k::DOUBLE FROM %1$s)
        OR (is_blank(id_t) OR regexp_matches(id_t, '^#[A-Z/0]+[!?]$'))
          AND (SELECT count(id_k) > count(id_t) FROM %1$s)
        OR (SELECT count(id_k) > 0 AND bool_and(regexp_full_match(id_t, '-?[1-9]\\d{0,2}([.,\\pZ]\\d{3})+')) FROM %1$s))
      """;

  private Spellings() {}

  /** {@code used} has the distinct ids of the {@code uses}. */
  static void requireOne(Context context, String used, List<NodeSet.Use> uses) {
    Database db = context.db();
    if (db.count(used + " WHERE id_t IS NOT NULL") == 0) {
      return;
    }
    String origin = uses.getFirst().origin();
    db.refuseAny(
        origin,
        "SELECT min(id_t) FROM %s HAVING bool_and(regexp_full_match(coalesce(id_t, ''), '-?(\\d+[.,]0+|\\d([.,]\\d+)?[eE]\\+\\d\\d)'))"
            .formatted(used),
        "its ids are written as floating-point numbers, such as \"%s\"; save them as integers, as with astype(int) or fmt=\"%%d\", or list them with --nodes if they are text");
    String slips = db.store(SLIPS, used);
    for (NodeSet.Use use : uses) {
      db.refuseAny(
          use.origin(),
          "SELECT r, id_t FROM %s SEMI JOIN %s USING (id_t) ORDER BY r".formatted(use, slips),
          "data row %s has the id \"%s\" among whole numbers; write it as one, or list it with --nodes if it is a node of its own");
    }
    uses.forEach(use -> requireNoCaption(db, use, uses));
    boolean exact = uses.stream().map(NodeSet.Use::origin).allMatch(context.exact()::contains);
    String twins =
        "SELECT min(id_t), max(id_t) FROM %s GROUP BY %s HAVING count(id_t) > 1 ORDER BY 1";
    List<String> pair = db.first(twins, used, Column.tidy("id_t")).orElse(List.of());
    if (!pair.isEmpty() && !exact && context.settings().trimIds == null) {
      throw new AmbiguousInputException(
          "%s: the ids %s differ only in blanks around them, or in how accents are stored"
              .formatted(origin, Context.list(pair)),
          List.of(new Reading("if they are two nodes", "--no-trim-ids"), TRIM));
    }
  }

  /**
   * Units under the header, or a total under the rows, would become nodes. They show as a word
   * found in no other row: the only one among numbers, or the only dash or text in brackets.
   */
  private static void requireNoCaption(Database db, NodeSet.Use use, List<NodeSet.Use> uses) {
    String outer =
        "SELECT r, id_t, %s FROM %s WHERE r IN (1, %3$s) AND %3$s > 1 AND regexp_matches(id_t, '[^-+.,\\deE\\pZ]|^-+$') ORDER BY r";
    for (List<String> found : db.rows(outer, UNIT, use, db.count(use))) {
      String row = found.get(0);
      String elsewhere = "SELECT r FROM %s WHERE r <> " + row + " AND %s";
      String alike = found.get(2).equals("true") ? UNIT : "id_t IS NOT NULL";
      String same = "id_t = " + Database.literal(found.get(1));
      if (db.first(elsewhere, use, alike).isEmpty()
          && uses.stream().allMatch(other -> db.first(elsewhere, other, same).isEmpty())) {
        throw Checks.refuse(
            "%s: data row %s has the id \"%s\", unlike all the others, as a row of %s would; remove the row, or list the nodes with --nodes if it is an edge",
            use.origin(), row, Io.excerpt(found.get(1)), row.equals("1") ? "units" : "totals");
      }
    }
  }
}
