package io.graphflux.importer;

import io.graphflux.dataset.DatasetDraft;
import io.graphflux.device.DataType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Deals items into the training, validation and test sets, which are the parts 0, 1 and 2. */
final class Splits {
  static final List<String> NAMES = List.of("training", "validation", "test");

  /** A column of the sets: an expression of this type, and a list if {@code width} is over 1. */
  record Field(String name, String sql, DataType type, int width) {}

  private Splits() {}

  /** The usual names of a set, in archives and as columns. */
  static List<String> usual(int part) {
    String forms = "#_mask #_masks #_idx #_index #_ids idx_# is_#";
    return Stream.of(List.of("train", "val valid validation", "test").get(part).split(" ", -1))
        .flatMap(set -> Stream.of(forms.replace("#", set).split(" ", -1)))
        .toList();
  }

  /**
   * A relation's rows with a column {@code part}. They are ranked by {@code timestamp}, or by a
   * hash of the seed and {@code key}, and equal ranks share a part. MD5 is the same in every
   * DuckDB.
   */
  static String deal(Context context, String from, String key) {
    Importer settings = context.settings();
    long count = context.db().count(from);
    double train = settings.shares.get(0);
    long trainEnd = Math.max(1, Math.round(train * count));
    long validationEnd = Math.max(1, Math.round((train + settings.shares.get(1)) * count));
    String order =
        settings.byTime ? EdgeRows.TIME : "md5_number('%s:' || %s)".formatted(settings.seed, key);
    return "(SELECT * EXCLUDE (place), (place > %s)::INTEGER + (place > %s)::INTEGER AS part FROM (SELECT *, rank() OVER (ORDER BY %s) AS place FROM %s))"
        .formatted(trainEnd, validationEnd, order, from);
  }

  static String how(Importer settings) {
    return settings.byTime ? "by time" : "at random with the seed " + settings.seed;
  }

  /** Writes the sets of items that have a part, any times included, and says their sizes. */
  static String write(
      ArrayWriter arrays, DatasetDraft.Sets task, String type, String parts, List<Field> own)
      throws IOException {
    List<Field> fields = new ArrayList<>(own);
    if (arrays.context().settings().byTime) {
      fields.add(new Field(EdgeRows.TIME, EdgeRows.TIME, DataType.INT64, 1));
    }
    List<String> sizes = new ArrayList<>();
    for (int part = 0; part < NAMES.size(); part++) {
      String items = parts + " WHERE part = " + part;
      long count = arrays.context().db().count(items);
      sizes.add(String.format(Locale.ROOT, "%,d %s", count, NAMES.get(part)));
      for (Field field : count == 0 ? List.<Field>of() : fields) {
        String kind = NAMES.get(part) + "-" + field.name;
        String file = arrays.values(kind, field.sql, items, field.type, field.width);
        task.add(part, type, field.name, file);
      }
    }
    return String.join(", ", sizes);
  }

  /** The sets that a node table gives, in one column or as masks: queries of the nodes, by part. */
  static Map<Integer, String> inColumns(Rows rows) {
    Map<Integer, String> sets = new TreeMap<>();
    Column split = rows.take(rows.find(ColumnRole.SPLIT)).orElse(null);
    for (int part = 0; part < NAMES.size(); part++) {
      if (split != null) {
        String value =
            "CASE WHEN lower(%1$s) IN ('train', 'training') THEN 0 WHEN lower(%1$s) IN ('val', 'valid', 'validation', 'dev') THEN 1 WHEN lower(%1$s) IN ('test', 'testing') THEN 2 END"
                .formatted(split.text());
        String wrong = "NOT is_blank(%s) AND %s IS NULL".formatted(split.text(), value);
        rows.table().require(split, wrong, "write train, validation, test or nothing");
        sets.put(part, rows.select("", value + " = " + part));
      }
      List<String> names = usual(part).stream().map(Column::plain).toList();
      Optional<Column> mask = rows.take(Roles.named(rows.free(), names).stream().findFirst());
      if (mask.isPresent()) {
        sets.put(part, masked(rows, mask.get()));
      }
    }
    return sets;
  }

  /** The query of {@code node} for a set that is an input of its own. */
  static String members(Context context, NodeInputs inputs, Plan.Members members) {
    Table table = members.table();
    if (members.mask()) {
      return masked(inputs.rows(table, true), table.column(0));
    }
    Column id = new Rows(context, table).find(ColumnRole.ID).orElse(table.column(0));
    NodeSet.requireDistinct(table, id);
    return inputs.byId(table, id).select("", "true");
  }

  private static String masked(Rows rows, Column column) {
    String flag = rows.table().number(column);
    String wrong =
        "%s IS NOT NULL AND coalesce(%s, -1) NOT IN (0, 1)".formatted(column.sql(), flag);
    rows.table().require(column, wrong, "write true or false, or 1 or 0");
    return rows.select("", flag + " = 1");
  }
}
