package io.graphflux.importer;

import static java.util.stream.Collectors.joining;

import io.graphflux.dataset.TaskSpec;
import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.importer.Importer.LabelKind;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * The labels of the nodes, links or whole graphs that have one. A link's "node" is its row.
 *
 * @param table has {@code node} and {@code label}, which is a list if {@code width} is over 1
 * @param classCount 0 if the labels are quantities
 * @param names the classes' names, if they were not numbers already
 */
record NodeLabels(String table, int width, int classCount, List<String> names) {
  private static final int MOST_CLASSES = 10_000;

  /** Numbers below this are taken for those of classes even if some are not used. */
  private static final int FEW = 20;

  private static final String QUANTITIES = ".*(price|count|amount|cost|income|salary|total)|age";
  private static final String IS_NUMERIC = "regexp_matches(%s, '^[-+.\\d\\[]')";

  /** What a layout says of its labels. The user's {@code --label-kind} overrides it. */
  enum Meaning {
    UNKNOWN,
    /** Whole numbers are those of classes. */
    NUMBERED,
    /** Numbers are quantities, unless they are just -1, 0 and 1. */
    LINK,
    GRAPH_NUMBERED,
    /** Whole numbers name classes. */
    GRAPH_CLASSES,
    GRAPH_QUANTITIES;

    String noun() {
      return this == UNKNOWN || this == NUMBERED ? "node" : this == LINK ? "link" : "graph";
    }
  }

  /** How the labels are stored. */
  DataType type() {
    return width > 1 || classCount == 0 ? DataType.FLOAT32 : DataType.INT64;
  }

  /** A task that is called after its {@code items} and the kind of these labels. */
  TaskSpec task(String items, boolean graphs) {
    boolean classes = classCount > 0;
    String name = items + (classes ? "_classification" : "_regression");
    return new TaskSpec(name, graphs, classCount, names, classes && width > 1, !classes, "");
  }

  /** A node table's labels: by name or, without a header, a last column of words, as in LINQS. */
  static Optional<Column> column(Rows rows) {
    Table table = rows.table();
    if (!rows.chosen(ColumnRole.LABEL).isEmpty()) {
      return Optional.of(rows.chosen(ColumnRole.LABEL).getFirst());
    }
    Column last = table.columns().getLast();
    boolean afterIds = !table.named() && rows.free().contains(last) && !rows.taken().isEmpty();
    boolean words = afterIds && table.count(IS_NUMERIC, last.text()) == 0;
    // Beside a column x, y is a coordinate.
    boolean coordinates =
        Roles.named(rows.free(), List.of("x")).stream().anyMatch(x -> x.kind() != Column.Kind.LIST);
    List<Column> found = new ArrayList<>(words ? List.of(last) : rows.all(ColumnRole.LABEL));
    found.removeIf(column -> coordinates && column.name().equalsIgnoreCase("y"));
    found.removeIf(column -> column.kind() == Column.Kind.TEXT && areCaptions(table, column));
    if (found.size() > 1) {
      AmbiguousInputException question =
          Context.ask(
              "%s has labels in the columns %s, and one would give the other away",
              table.origin(), Column.show(found));
      List<String> names = found.stream().map(table::flag).toList();
      for (String name : names) {
        String others = String.join(",", names.stream().filter(n -> !n.equals(name)).toList());
        question.or("to learn " + name, "--label-column", name, "--ignore-columns", others);
      }
      throw question;
    }
    return found.stream().findFirst();
  }

  /** Reads one column, or a list from several. */
  static NodeLabels read(Rows rows, List<Column> columns, Meaning meaning) {
    Table table = rows.table();
    Column first = columns.getFirst();
    boolean lists =
        columns.size() > 1
            || rows.chosen(ColumnRole.INDICES).contains(first)
            || first.kind() == Column.Kind.LIST
            || table.count("regexp_matches(%s, '^\\[[-+.\\d\\s]|^[01](, ?[01]){2}')", first.text())
                > 0;
    NodeLabels labels = lists ? lists(rows, columns, meaning) : single(rows, first, meaning);
    String kind = labels.classCount == 0 ? "quantities, not" : String.valueOf(labels.classCount);
    kind +=
        labels.classCount > 0 && labels.width > 1
            ? " classes, any number a " + meaning.noun()
            : " classes";
    kind += labels.names.isEmpty() ? "" : ", numbered from 0 as " + Context.list(labels.names);
    String share = table.db().count(labels.table) + " of its " + table.size();
    String note =
        "%s %ss have labels, from the column %s"
            .formatted(share, meaning.noun(), Column.show(columns));
    rows.context().note("%s: %s: %s", table.origin(), note, kind);
    return labels;
  }

  private static NodeLabels lists(Rows rows, List<Column> columns, Meaning meaning) {
    Database db = rows.table().db();
    Vectors vectors = Vectors.of(rows, columns, true);
    int width = vectors.width();
    if (width == 0) {
      throw Checks.refuse(
          "%s has empty lists as labels; give each node one 0 or 1 a class", rows.table().origin());
    }
    String all = rows.select(vectors.sql() + "::FLOAT[] AS label", "true");
    boolean graphs = width > 1 && meaning.noun().equals("graph");
    String labels = graphs ? withGaps(rows, all) : all;
    String some = "%s WHERE len(list_filter(label, lambda v: isfinite(v)%s)) > 0";
    boolean flags =
        db.count(some.formatted(labels, " AND v NOT IN (0, 1)")) == 0
            && !areQuantities(rows, meaning);
    if (!graphs) {
      labels =
          width > 1 && !flags
              ? withGaps(rows, "(FROM " + some.formatted(all, "") + ")")
              : db.store(
                  "FROM %s WHERE len(list_filter(label, lambda v: isfinite(v))) = %s", all, width);
    }
    labels = width == 1 ? db.store("SELECT node, label[1] AS label FROM " + labels) : labels;
    return new NodeLabels(labels, width, flags ? Math.max(2, width) : 0, List.of());
  }

  /** An item keeps the labels that it has, with NaN for the others. */
  private static String withGaps(Rows rows, String all) {
    Database db = rows.table().db();
    String missing = Objects.requireNonNullElse(rows.context().settings().missingLabel, "");
    String labels =
        db.store(
            "SELECT node, list_transform(label, lambda v: coalesce(nullif(v, point_number(%s)::FLOAT), 'nan')) AS label FROM %s",
            Database.literal(missing), all);
    db.refuseAny(
        rows.table().origin(),
        "SELECT node + 1 FROM "
            + labels
            + " WHERE len(list_filter(label, lambda v: isinf(v))) > 0 ORDER BY 1",
        "data row %s has an infinite label; correct it, or leave its cell empty");
    long gaps =
        db.numbers("SELECT sum(len(list_filter(label, lambda v: isnan(v)))) FROM " + labels)[0];
    if (gaps > 0) {
      rows.context()
          .note("%s: %,d labels are missing, and are stored as NaN", rows.table().origin(), gaps);
    }
    return labels;
  }

  private static boolean areQuantities(Rows rows, Meaning meaning) {
    LabelKind kind = rows.context().settings().labelKind;
    return kind == null ? meaning == Meaning.GRAPH_QUANTITIES : kind == LabelKind.QUANTITY;
  }

  private static NodeLabels single(Rows rows, Column column, Meaning meaning) {
    Table table = rows.table();
    Importer settings = rows.context().settings();
    String number = table.number(column);
    String missing = Database.literal(Objects.requireNonNullElse(settings.missingLabel, ""));
    String filled =
        "NOT (%4$s OR %1$s = %2$s OR coalesce(%3$s = point_number(%2$s), false))"
            .formatted(column.text(), missing, number, blank(rows, column, meaning));
    String cells =
        table.db().store(rows.select(column.text() + " AS v, " + number + " AS x", filled));
    String query =
        "SELECT count(*), count_if(regexp_full_match(v, '[-+]?[\\d.,]+') OR x IS NOT NULL), count_if(x = floor(x)), count(DISTINCT x) FROM ";
    long[] counts = table.db().numbers(query + cells);
    boolean links = meaning == Meaning.LINK;
    if (counts[0] == 0 && (links || column.kind() == Column.Kind.TEXT)) {
      throw Checks.refuse(
          "%s has no labels in the column %s; fill it in, or name another with --%slabel-column",
          table.origin(), column, links ? "link-" : "");
    }
    if (2 * counts[1] <= counts[0] && !areQuantities(rows, meaning)) {
      return classes(table, column, cells, "v");
    }
    String unfit = "%s AND NOT coalesce(abs(%s) < 3.4e38, false)".formatted(filled, number);
    String words =
        "SELECT min(v) FROM %s WHERE x IS NULL HAVING count(DISTINCT v) = 1 AND min(v) !~ '.*\\d.*'";
    for (List<String> word : table.db().rows(words, cells)) {
      throw Context.ask(
              "%s: the column %s has the label %s among numbers; if it is a class, give it a number",
              table.origin(), column, Context.list(word))
          .or(
              "if it marks a " + meaning.noun() + " without a label",
              "--missing-label=" + word.getFirst());
    }
    table.require(column, unfit, "the other labels are numbers; " + table.numberRemedy());
    boolean many = counts[2] < counts[0] || counts[3] > MOST_CLASSES;
    boolean ratings = links && table.db().count(cells + " WHERE abs(x) > 1") > 0;
    if (areQuantities(rows, meaning) || ((many || ratings) && settings.labelKind == null)) {
      return new NodeLabels("(SELECT node, x AS label FROM " + cells + ")", 1, 0, List.of());
    }
    return many || ratings || meaning == Meaning.GRAPH_CLASSES
        ? classes(table, column, cells, many ? "x" : "x::HUGEINT")
        : whole(rows, column, cells, meaning != Meaning.UNKNOWN);
  }

  /**
   * The condition for a cell without a label. Marks such as NA may be classes too: beside codes,
   * beside a plus, or beside words in a column that has empty cells for what is missing.
   */
  private static String blank(Rows rows, Column column, Meaning meaning) {
    Table table = rows.table();
    Importer settings = rows.context().settings();
    String query =
        """
        WITH cells AS (SELECT DISTINCT trim(%s) AS v FROM %s),
          words AS (FROM cells WHERE NOT is_blank(v) AND point_number(v) IS NULL AND v !~ '[-+]?[\\d.,]+')
        FROM cells WHERE is_blank(v) AND v <> %s AND (
          v ~ '(?i)na' AND EXISTS (FROM words WHERE v ~ '[A-Z]{2,5}|[A-Z][a-z]')
          OR v = '-' AND EXISTS (FROM words WHERE v ~ '[+]+')
          OR v ~ '(?i)na|null|-' AND EXISTS (FROM words) AND EXISTS (FROM cells WHERE coalesce(v, '') = ''))
        ORDER BY 1""";
    String missing = Database.literal(Objects.requireNonNullElse(settings.missingLabel, ""));
    List<String> marks =
        table.db().rows(query, column.text(), table, missing).stream().map(List::getFirst).toList();
    if (marks.isEmpty() || areQuantities(rows, meaning)) {
      return "is_blank(" + column.text() + ")";
    }
    if (settings.labelKind == null) {
      throw Context.ask(
              "%s: the column %s has the label %s", table.origin(), column, Context.list(marks))
          .or("if it is a class", "--label-kind", "classes")
          .or(
              "if it marks a " + meaning.noun() + " without a label",
              "--missing-label=" + marks.getFirst());
    }
    return "(is_blank(%1$s) AND coalesce(trim(%1$s), '') NOT IN (%2$s))"
        .formatted(column.text(), marks.stream().map(Database::literal).collect(joining(", ")));
  }

  /** Whole numbers may number classes, name them, be quantities, or mark a node without a label. */
  private static NodeLabels whole(Rows rows, Column column, String cells, boolean numbered) {
    Table table = rows.table();
    Importer settings = rows.context().settings();
    NavigableSet<Long> values = new TreeSet<>();
    for (List<String> row : table.db().rows("SELECT DISTINCT x FROM " + cells)) {
      values.add((long) Double.parseDouble(row.getFirst()));
    }
    long last = values.last();

    String name = Column.plain(column.name());
    boolean fromStart = values.contains(0L) || values.contains(1L);
    boolean dense = fromStart && 2L * values.tailSet(0L).size() > last && !name.matches(QUANTITIES);
    boolean numbering = last >= 0 && last < (numbered || dense ? MOST_CLASSES : FEW);
    // PyTorch's mark for no label.
    boolean marked = numbering && values.headSet(-1L).equals(Set.of(-100L)) && values.remove(-100L);
    long first = values.first();
    boolean sure = settings.labelKind != null || values.size() <= 2;
    boolean signs = values.equals(Set.of(-1L, 0L, 1L));
    boolean unlabelled = first == -1 && !sure && !signs && settings.missingLabel == null;
    if (numbering && (first >= 0 || unlabelled)) {
      String labels = "(SELECT node, x::BIGINT AS label FROM " + cells + " WHERE x >= 0)";
      return new NodeLabels(labels, 1, (int) last + 1, List.of());
    }
    boolean scale = first > -FEW && last < FEW && last - first < values.size();
    if (sure || scale || name.equals("class")) {
      return classes(table, column, cells + (marked ? " WHERE x <> -100" : ""), "x::HUGEINT");
    }
    String likelier = first > 1 ? "quantity" : "classes";
    String other = first > 1 ? "classes" : "quantity";
    String odd = "--missing-label=" + (first < 0 ? first : last);
    throw Context.ask(
            "%s: the labels in the column %s are %s different whole numbers from %s to %s",
            table.origin(), column, values.size(), first, last)
        .or("to learn them as " + likelier, "--label-kind", likelier)
        .or("if one marks a node without a label", "--label-kind", "classes", odd)
        .or("to learn them as " + other, "--label-kind", other);
  }

  /** Beside 0 and 1, -1 is a class unless it is clearly the commonest, or mostly in no set. */
  void confirmSigns(Context context, String inSets) {
    Importer settings = context.settings();
    if (!names.equals(List.of("-1", "0", "1")) || settings.labelKind != null) {
      return;
    }
    String counts =
        "SELECT count_if(label = 0), greatest(count_if(label = 1), count_if(label = 2)) FROM ";
    long[] all = context.db().numbers(counts + table);
    if (all[0] > 1.5 * all[1] || 2 * context.db().numbers(counts + inSets)[0] < all[0]) {
      throw Context.ask("the labels are -1, 0 and 1, and %s nodes have -1", all[0])
          .or("if it marks a node without a label", "--missing-label=-1")
          .or("if it is a third class", "--label-kind", "classes");
    }
    context.note(
        "the label -1 is a class; if it marks a node without one, give --missing-label=-1");
  }

  private static NodeLabels classes(Table table, Column column, String cells, String value) {
    String distinct = "SELECT DISTINCT %s FROM %s ORDER BY 1 LIMIT " + (MOST_CLASSES + 1);
    List<String> names =
        table.db().rows(distinct, value, cells).stream().map(List::getFirst).toList();
    if (names.size() > MOST_CLASSES) {
      throw Checks.refuse(
          "%s: the column %s has over %d different labels; name another with --label-column, or leave it out with --ignore-columns",
          table.origin(), column, MOST_CLASSES);
    }
    Map<String, String> spellings = new HashMap<>();
    for (String name : names) {
      String plain = Normalizer.normalize(name, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
      String other = spellings.put(plain.replaceFirst("(?<=\\p{L})\\.$", ""), name);
      if (other != null && name.length() > 1) {
        throw Checks.refuse(
            "%s: the labels %s differ only in letter case, letter form or a full stop; spell each class one way",
            table.origin(), Context.list(List.of(other, name)));
      }
    }
    String ranks = "SELECT node, dense_rank() OVER (ORDER BY %s) - 1 AS label FROM %s";
    return new NodeLabels(table.db().store(ranks, value, cells), 1, names.size(), names);
  }

  /** Whether a column called "label" holds what drawing tools mean by it: a name for each node. */
  private static boolean areCaptions(Table table, Column column) {
    String query =
        "SELECT count(%1$s), count(DISTINCT %1$s), count_if(" + IS_NUMERIC + ") FROM %2$s";
    long[] counts = table.db().numbers(query, column.text(), table);
    return counts[0] == 0
        || (counts[0] > 10 && 10 * counts[1] > 9 * counts[0] && 2 * counts[2] < counts[0]);
  }
}
