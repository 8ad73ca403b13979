package io.graphflux.importer;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;

/** Writes a task about the whole graphs of a collection. In its queries, a graph is a "node". */
final class GraphImport {
  private GraphImport() {}

  static void write(ArrayWriter arrays, String type, Plan.Graphs graphs) throws IOException {
    Context context = arrays.context();
    Table labels = graphs.labels();
    if (context.settings().byTime) {
      throw Checks.refuse("%s: graphs have no times to be split by; use --split", labels.origin());
    }
    long count = graphs.count();
    if (labels.size() != count) {
      throw Checks.refuse(
          "%s has %d rows for %d graphs; give one row a graph and no header, and write a missing label as nan, since empty lines are skipped",
          labels.origin(), labels.size(), count);
    }
    Map<Integer, String> sets = new TreeMap<>();
    for (Map.Entry<Integer, Table> set : graphs.sets().entrySet()) {
      Table ids = set.getValue();
      ids.requireWhole(ids.column(0), 0, count - 1, "give a graph's number");
      sets.put(set.getKey(), "(SELECT c0::INTEGER AS node FROM " + ids + ")");
    }
    NodeLabels known =
        NodeLabels.read(new Rows(context, labels), labels.columns(), graphs.meaning());
    String items = known.table() + " JOIN " + graphs.ranges() + " USING (node)";
    Splits.Field nodes = new Splits.Field("nodes", "[base, base + size]", DataType.INT32, 2);
    String parts = new LabelledSets(arrays, type, true, known).write(items, sets, nodes);
    long left = context.db().count(known.table()) - context.db().count(parts);
    if (left > 0) {
      context.note("%,d labelled graphs are in no set, so their labels are not imported", left);
    }
  }
}
