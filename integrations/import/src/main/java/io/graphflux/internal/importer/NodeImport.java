package io.graphflux.internal.importer;

import io.graphflux.device.DataType;
import io.graphflux.features.FeatureKey;
import io.graphflux.importer.ColumnRole;
import io.graphflux.internal.Checks;
import io.graphflux.internal.files.Io;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the features, times, labels and sets of one node type. */
final class NodeImport {
  private final Context context;
  private final Database db;
  private final String type;
  private final Plan.Nodes plan;
  private final NodeInputs inputs;
  private final ArrayWriter arrays;
  private final Manifest manifest;
  private final Map<Integer, String> sets = new TreeMap<>();
  private @Nullable NodeLabels labels;

  /** A query of {@code node} and {@code timestamp}. */
  private @Nullable String times;

  NodeImport(Context context, String type, Plan.Nodes plan, NodeInputs inputs, Manifest manifest) {
    this.context = context;
    this.db = context.db();
    this.type = type;
    this.plan = plan;
    this.inputs = inputs;
    this.arrays = manifest.arrays();
    this.manifest = manifest;
  }

  /** Writes them all, and says whether the nodes have labels. */
  boolean write() throws IOException {
    manifest.nodes(type, inputs.nodes());
    if (plan.labels != null) {
      readLabels(inputs.rows(plan.labels, false));
    }
    if (plan.times != null) {
      readTimes(inputs.rows(plan.times, true), plan.times.column(0));
    }
    if (plan.table != null) {
      // Beside a matrix of features, the table's own numbers get another name.
      writeTable(
          inputs.rows(plan.table, true),
          plan.features.containsKey(Plan.FEATURE) ? "columns" : Plan.FEATURE);
    }
    for (Map.Entry<String, Source> feature : plan.features.entrySet()) {
      writeFeature(feature.getKey(), feature.getValue());
    }
    if (times != null) {
      manifest.attribute(
          FeatureKey.node(type, EdgeRows.TIME),
          arrays.values(
              "node-timestamp",
              "SELECT timestamp FROM " + times,
              DataType.INT64,
              inputs.nodes().count(),
              0));
    }
    plan.sets.forEach((part, members) -> sets.put(part, Splits.members(context, inputs, members)));
    if (labels != null) {
      writeTask(labels);
    } else if (!sets.isEmpty()) {
      context.note(
          "the sets of nodes%s are not imported, as the nodes have no labels", Checks.ofType(type));
    }
    return labels != null;
  }

  private void readLabels(NodeInputs.Rows rows) {
    Table table = rows.table();
    List<Column> columns =
        context
            .roles()
            .one(table, ColumnRole.LABEL, rows.taken())
            .filter(_ -> table.named() || !rows.taken().isEmpty())
            .map(List::of)
            .orElseGet(
                () ->
                    table.columns().stream()
                        .filter(column -> !rows.taken().contains(column))
                        .toList());
    if (columns.isEmpty()) {
      throw Checks.refuse("%s has only ids; add a column of labels", table.origin());
    }
    labels = NodeLabels.read(context, rows, columns);
    sets.putAll(Splits.inColumns(context, rows));
  }

  private void readTimes(NodeInputs.Rows rows, Column column) {
    times =
        "(SELECT %s::INTEGER AS node, %s AS timestamp FROM %s)"
            .formatted(
                rows.node(), Times.of(context, rows.table(), column), rows.table().relation());
    rows.taken().add(column);
  }

  private void writeFeature(String name, Source source) throws IOException {
    if (source instanceof Table table) {
      if (!writeTable(inputs.rows(table, true), name)) {
        throw Checks.refuse(
            "%s has no column of numbers; give features as numbers", table.origin());
      }
      return;
    }
    inputs.requireOneRowEach(source);
    context.note(
        "%s: the feature \"%s\", with rows in the order of %s",
        source.origin(),
        name,
        inputs.nodes().ids().isEmpty() ? "the ids" : inputs.nodes().origin());
    manifest.feature(
        FeatureKey.node(type, name),
        source instanceof Source.Dense array
            ? arrays.copy("node-feature", array)
            : arrays.expand("node-feature", (Source.Sparse) source));
  }

  /** Takes the columns that have a role, and says whether the rest made a feature. */
  private boolean writeTable(NodeInputs.Rows rows, String name) throws IOException {
    Table table = rows.table();
    labelColumn(rows)
        .ifPresent(
            column -> {
              rows.taken().add(column);
              if (labels == null) {
                labels = NodeLabels.read(context, rows, List.of(column));
              } else {
                context.note(
                    "%s: the column \"%s\" is not imported, as the labels come from elsewhere",
                    table.origin(), Io.excerpt(column.name()));
              }
            });
    if (context.settings().byTime || context.roles().isChosen(ColumnRole.TIME)) {
      context
          .roles()
          .one(table, ColumnRole.TIME, rows.taken())
          .filter(_ -> table.named())
          .ifPresent(column -> readTimes(rows, column));
    }
    sets.putAll(Splits.inColumns(context, rows));
    Optional<Vectors> vectors = Vectors.features(context, table, rows.taken());
    if (vectors.isPresent()) {
      String lists =
          "SELECT %s AS list, %s AS r FROM %s"
              .formatted(vectors.get().sql(), table.row(), table.relation());
      manifest.feature(
          FeatureKey.node(type, name),
          arrays.features(
              "node-feature",
              table.origin(),
              lists,
              inputs.nodes().count(),
              vectors.get().width()));
      if (table.named()) {
        manifest.columnNames(FeatureKey.node(type, name), vectors.get().columns());
      }
    }
    return vectors.isPresent();
  }

  /** By name; or, without a header, a last column of words, as LINQS has it. */
  private Optional<Column> labelColumn(NodeInputs.Rows rows) {
    Table table = rows.table();
    Roles roles = context.roles();
    List<Column> free = roles.free(table, rows.taken());
    Optional<Column> last =
        Optional.of(table.columns().getLast())
            .filter(column -> !table.named() && free.contains(column) && !rows.taken().isEmpty())
            .filter(
                column ->
                    db.count(
                            "%s WHERE regexp_matches(%s, '^[-+.\\d\\[]')"
                                .formatted(table.relation(), column.text()))
                        == 0);
    // Beside a column x, y is a coordinate.
    boolean coordinates =
        Roles.named(free, List.of("x")).filter(x -> x.kind() != Column.Kind.LIST).isPresent();
    return roles.all(table, ColumnRole.LABEL).stream()
        .findFirst()
        .or(
            () ->
                roles
                    .one(table, ColumnRole.LABEL, rows.taken())
                    .filter(column -> !(coordinates && column.name().equalsIgnoreCase("y")))
                    .or(() -> last)
                    .filter(column -> !NodeLabels.areCaptions(db, table, column)));
  }

  private void writeTask(NodeLabels known) throws IOException {
    Settings settings = context.settings();
    String how = "as given";
    if (settings.splitAsked || sets.isEmpty()) {
      if (settings.byTime && times == null) {
        throw Checks.refuse(
            "the labelled nodes%s have no times to be split by; name their column with --time-column",
            Checks.ofType(type));
      }
      how = Splits.how(settings) + (sets.isEmpty() ? "" : ", in place of the given sets");
      String items =
          "(SELECT * EXCLUDE (label) FROM "
              + known.table()
              + (settings.byTime ? " JOIN " + times + " USING (node))" : ")");
      String parts = db.store("import", Splits.deal(context, items, "node"));
      IntStream.range(0, Splits.NAMES.size())
          .forEach(part -> sets.put(part, "SELECT node FROM " + parts + " WHERE part = " + part));
    }
    Manifest.Task task = manifest.nodeTask(type, known);
    List<String> sizes = new ArrayList<>();
    for (Map.Entry<Integer, String> set : sets.entrySet()) {
      String name = Splits.NAMES.get(set.getKey());
      String items =
          db.store(
              "import",
              "SELECT node, label FROM (%s) JOIN %s USING (node) ORDER BY node"
                  .formatted(set.getValue(), known.table()));
      long count = db.count(items);
      long unlabelled = db.count("(" + set.getValue() + ")") - count;
      sizes.add(
          String.format(Locale.ROOT, "%,d %s", count, name)
              + (unlabelled == 0 ? "" : " (without " + unlabelled + " that have no label)"));
      if (count > 0) {
        boolean lists = known.width() > 1;
        task.add(
            set.getKey(),
            type,
            "seeds",
            arrays.values(name + "-seeds", "SELECT node FROM " + items, DataType.INT32, count, 0));
        task.add(
            set.getKey(),
            type,
            "labels",
            arrays.values(
                name + "-labels",
                "SELECT %s FROM %s".formatted(lists ? "unnest(label)" : "label", items),
                lists || known.classCount() == 0 ? DataType.FLOAT32 : DataType.INT64,
                count,
                lists ? known.width() : 0));
      }
    }
    long shared =
        db.numbers(
                "SELECT count(*) - count(DISTINCT node) FROM ("
                    + String.join(" UNION ALL ", sets.values())
                    + ")")[0];
    context.note(
        "nodes%s are split %s: %s%s",
        Checks.ofType(type),
        how,
        String.join(", ", sizes),
        shared == 0 ? "" : "; " + shared + " are in more than one set, so scores will be too high");
  }
}
