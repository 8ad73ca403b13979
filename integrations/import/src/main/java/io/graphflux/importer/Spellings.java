package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.util.List;

/** Refuses sure slips in ids, which would become nodes where only the edges list them. */
final class Spellings {
  static final String IF_TRIMMED = "if blanks around an id, and its accents' form, do not matter";

  private static final String UNIT = "regexp_full_match(id_t, '-+|\\(.*\\)|\\[.*\\]')";

  /** A spreadsheet's rounding, or among numbers its second spelling of one. */
  private static final String SLIPS =
      """
      SELECT id_t FROM %1$s WHERE id_t IS NOT NULL AND (
        regexp_matches(id_t, '^-?\\d+(\\.0+|\\.\\d+[eE][-+]?\\d+|[eE][-+]\\d+)$')
          AND try_cast(id_t AS DOUBLE) IN (SELECT id_k::DOUBLE FROM %1$s)
        OR regexp_full_match(id_t, '\\d[.,]\\d+E\\+\\d\\d')
        OR (SELECT count(id_k) > 0 AND bool_and(regexp_full_match(id_t, '-?[1-9]\\d{0,2}([.,\\pZ]\\d{3})+')) FROM %1$s))
      """;

  private Spellings() {}

  /** Those of the distinct ids of the {@code uses} that are nodes. */
  static String nodes(Context context, String all, List<NodeSet.Use> uses) {
    Database db = context.db();
    if (db.count(all + " WHERE id_t IS NOT NULL") == 0) {
      return all;
    }
    // As databases, pandas, R and spreadsheets write a missing value.
    String missing =
        "id_t IS NOT NULL AND (regexp_full_match(id_t, 'NULL|null|\\\\N|NaN|nan|None|<?NA>?|N/A|n/a|#N/A|#[A-Z/0]+[!?]') OR is_blank(id_t) AND (SELECT count(id_k) > count(id_t) FROM %s))"
            .formatted(all);
    String used = "(FROM %s WHERE NOT (%s))".formatted(all, missing);
    requireOne(context, used, uses);
    String first =
        "SELECT r, id_t FROM %s SEMI JOIN (FROM %s WHERE %s) USING (id_t) ORDER BY r LIMIT 1";
    for (NodeSet.Use use : context.settings().unlisted == null ? uses : List.<NodeSet.Use>of()) {
      for (List<String> found : db.rows(first, use, all, missing)) {
        throw Context.ask(
                "%s: data row %s has the id \"%s\", which may stand for none",
                use.origin(), found.get(0), found.get(1))
            .or("to drop such edges", "--unlisted", "drop")
            .or("if it is a node", "--unlisted", "add");
      }
    }
    return context.settings().unlisted == Importer.Unlisted.DROP ? used : all;
  }

  private static void requireOne(Context context, String used, List<NodeSet.Use> uses) {
    Database db = context.db();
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
    uses.forEach(use -> requireNoCaption(db, used, use, uses));
    boolean exact = uses.stream().map(NodeSet.Use::origin).allMatch(context.exact()::contains);
    String twins =
        "SELECT min(id_t), max(id_t) FROM %s GROUP BY %s HAVING count(id_t) > 1 ORDER BY 1";
    List<String> pair = db.first(twins, used, Column.tidy("id_t")).orElse(List.of());
    if (!pair.isEmpty() && !exact && context.settings().trimIds == null) {
      throw Context.ask(
              "%s: the ids %s differ only in blanks around them, or in how accents are stored",
              origin, Context.list(pair))
          .or("if they are two nodes", "--no-trim-ids")
          .or(IF_TRIMMED, "--trim-ids");
    }
  }

  /**
   * Units under the header, or a total under the rows, would become nodes. They show as a word
   * found in no other row: the only one among numbers, or the only dash or text in brackets.
   */
  private static void requireNoCaption(
      Database db, String used, NodeSet.Use use, List<NodeSet.Use> uses) {
    String outer =
        "SELECT r, id_t, %s FROM %s WHERE r IN (1, %3$s) AND %3$s > 1 AND regexp_matches(id_t, '[^-+.,\\deE\\pZ]|^-+$') AND id_t IN (SELECT id_t FROM %4$s) ORDER BY r";
    for (List<String> found : db.rows(outer, UNIT, use, db.count(use), used)) {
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
