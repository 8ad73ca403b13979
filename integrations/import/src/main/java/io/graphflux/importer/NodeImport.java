package io.graphflux.importer;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.features.FeatureKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Writes the features, times, labels and sets of one node type. */
final class NodeImport {
  private final Context context;
  private final String type;
  private final Plan.Nodes plan;
  private final NodeInputs inputs;
  private final ArrayWriter arrays;
  private final Map<Integer, String> sets = new TreeMap<>();
  private @Nullable NodeLabels labels;

  /** A query of {@code node} and {@code timestamp}. */
  private @Nullable String times;

  NodeImport(Context context, String type, Plan.Nodes plan, NodeInputs inputs, ArrayWriter arrays) {
    this.context = context;
    this.type = type;
    this.plan = plan;
    this.inputs = inputs;
    this.arrays = arrays;
  }

  /** Reads all inputs, and writes the ids and features. */
  void writeFeatures() throws IOException {
    NodeSet nodes = inputs.reached;
    arrays.draft().nodes(type, nodes.count());
    if (nodes.ids().isPresent()) {
      arrays.ids(type, nodes.ids().get(), nodes.text());
    }
    if (plan.labels != null) {
      readLabels(inputs.rows(plan.labels, false));
    }
    if (plan.times != null) {
      readTimes(inputs.rows(plan.times, true), plan.times.column(0));
    }
    if (plan.table != null) {
      // Beside a matrix of features, the table's own numbers get another name.
      String name = plan.features.containsKey(Plan.FEATURE) ? "columns" : Plan.FEATURE;
      writeTable(inputs.rows(plan.table, true), name);
    }
    for (Map.Entry<String, Source> feature : plan.features.entrySet()) {
      writeFeature(feature.getKey(), feature.getValue());
    }
  }

  /** Writes the rest, once the time line is settled, and says whether the nodes have labels. */
  boolean finish() throws IOException {
    if (times != null) {
      padded().attribute(FeatureKey.node(type, EdgeRows.TIME), times, DataType.INT64, 1);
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

  /** For rows of the listed nodes, after which come any that the edges add. */
  private ArrayWriter padded() {
    return arrays.padded(inputs.reached.count() - inputs.nodes.count());
  }

  private void readLabels(Rows rows) {
    Table table = rows.table();
    List<Column> columns = new ArrayList<>(table.columns());
    columns.removeAll(rows.taken());
    if (columns.isEmpty()) {
      throw Checks.refuse("%s has only ids; add a column of labels", table.origin());
    }
    if (table.named() || !rows.taken().isEmpty()) {
      List<Column> chosen = rows.chosen(ColumnRole.LABEL);
      columns =
          chosen.size() > 1 ? chosen : rows.find(ColumnRole.LABEL).map(List::of).orElse(columns);
    }
    labels =
        NodeLabels.read(
            rows,
            columns,
            plan.positional ? NodeLabels.Meaning.NUMBERED : NodeLabels.Meaning.UNKNOWN);
    sets.putAll(Splits.inColumns(rows));
  }

  /** A column that nobody asked for, and that does not give every node a time, is left out. */
  private void readTimes(Rows rows, Column column) {
    try {
      times = rows.select(context.times().of(rows.table(), column) + " AS timestamp", "true");
    } catch (Refusal e) {
      if (context.settings().byTime || !rows.chosen(ColumnRole.TIME).isEmpty()) {
        throw e;
      }
      context.note("the nodes' times are not imported: %s", String.valueOf(e.getMessage()));
    }
  }

  private void writeFeature(String name, Source source) throws IOException {
    if (source instanceof Table table) {
      if (!writeTable(inputs.rows(table, true), name)) {
        throw Checks.refuse("%s has no column of numbers; give features as such", table.origin());
      }
      return;
    }
    inputs.requireOneRowEach(source);
    String order = inputs.nodes.ids().isEmpty() ? "the ids" : inputs.nodes.origin();
    context.note(
        "%s: the feature \"%s\", with rows in the order of %s", source.origin(), name, order);
    String path =
        source instanceof Source.Dense array
            ? padded().copy(array)
            : padded().expand((Source.Sparse) source);
    arrays.draft().feature(FeatureKey.node(type, name), path, List.of());
  }

  /** Takes the columns that have a role, and says whether the rest made a feature. */
  private boolean writeTable(Rows rows, String name) throws IOException {
    Table table = rows.table();
    Column label = rows.take(NodeLabels.column(rows)).orElse(null);
    List<Column> chosen = rows.chosen(ColumnRole.LABEL);
    if (label != null
        && rows.chosen(ColumnRole.FEATURE).stream()
            .anyMatch(each -> each.equals(label) || chosen.contains(each))) {
      throw Checks.refuse(
          "%s: the column %s is both the label and a feature, which gives the answer away; take it out of --feature-columns",
          table.origin(), label);
    } else if (label != null && labels != null) {
      context.note(
          "%s: the column %s is not imported, as the labels come from elsewhere",
          table.origin(), label);
    } else if (label != null) {
      labels =
          NodeLabels.read(
              rows, chosen.isEmpty() ? List.of(label) : chosen, NodeLabels.Meaning.UNKNOWN);
    }
    if (table.named()) {
      Times.column(rows).ifPresent(column -> readTimes(rows, column));
    }
    sets.putAll(Splits.inColumns(rows));
    Optional<Vectors> vectors = Vectors.features(rows);
    if (vectors.isPresent()) {
      padded().feature(FeatureKey.node(type, name), table, vectors.get());
    }
    return vectors.isPresent();
  }

  private void writeTask(NodeLabels known) throws IOException {
    Importer settings = context.settings();
    Database db = context.db();
    String nodes = "nodes" + Checks.ofType(type);
    if (settings.byTime && times == null) {
      throw Checks.refuse(
          "the labelled %s have no times to be split by; name their column with --time-column",
          nodes);
    }
    String items = known.table() + (settings.byTime ? " JOIN " + times + " USING (node)" : "");
    String parts = new LabelledSets(arrays, type, false, known).write(items, sets);
    if (db.count(parts) < db.count(known.table())) {
      context.note("labelled %s are in no set, so all labels are the attribute \"label\"", nodes);
      String empty = "list_resize([]::FLOAT[], " + known.width() + ", 'nan')";
      String none = known.width() > 1 ? empty : known.classCount() > 0 ? "-1" : "'nan'";
      String all =
          "(SELECT coalesce(label, %s) AS label FROM range(%s) r(node) LEFT JOIN %s USING (node) ORDER BY node)"
              .formatted(none, inputs.reached.count(), known.table());
      arrays.attribute(FeatureKey.node(type, "label"), all, known.type(), known.width());
    }
  }
}
