package io.graphflux.importer;

import io.graphflux.dataset.DatasetDraft;
import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Writes the task of labelled nodes, or of labelled {@code graphs}. */
record LabelledSets(ArrayWriter arrays, String type, boolean graphs, NodeLabels known) {
  /**
   * Splits the labelled {@code items} as the {@code sets} do, or anew, and gives those with a part.
   */
  String write(String items, Map<Integer, String> sets, Splits.Field... more) throws IOException {
    Context context = arrays.context();
    boolean given = !context.settings().splitAsked && !sets.isEmpty();
    String dealt =
        given
            ? items + " JOIN " + parts(sets) + " USING (node)"
            : Splits.deal(context, items, "node");
    String parts = context.db().store("FROM %s ORDER BY node", dealt);
    known.confirmSigns(context, parts);
    String name = graphs ? "graph" : type.isEmpty() ? "node" : type;
    DatasetDraft.Sets task = arrays.draft().task(known.task(name, graphs));
    List<Splits.Field> fields = new ArrayList<>(List.of(more));
    fields.addFirst(new Splits.Field("labels", "label", known.type(), known.width()));
    fields.addFirst(new Splits.Field("seeds", "node", DataType.INT32, 1));
    String sizes = Splits.write(arrays, task, type, parts, fields);
    String how =
        Splits.how(context.settings()) + (sets.isEmpty() ? "" : ", in place of the given sets");
    context.note("%s are split %s: %s", noun(), given ? "as given" : how, sizes);
    return parts;
  }

  /** A query of {@code node} and {@code part}, in which no item is twice. */
  private String parts(Map<Integer, String> sets) {
    Context context = arrays.context();
    StringJoiner all = new StringJoiner(" UNION ALL ", "(", ")");
    sets.forEach((part, nodes) -> all.add("SELECT node, " + part + " AS part FROM " + nodes));
    long twice = context.db().count("(SELECT node FROM %s GROUP BY node HAVING count(*) > 1)", all);
    if (twice > 0) {
      throw Checks.refuse(
          "%d %s are in more than one of the training, validation and test sets, so scores would be too high; list each in one, or split anew with --split 0.8,0.1,0.1",
          twice, noun());
    }
    long unlabelled = context.db().count("%s ANTI JOIN %s USING (node)", all, known.table());
    if (unlabelled > 0) {
      context.note("the sets are taken without %d that have no label", unlabelled);
    }
    return all.toString();
  }

  private String noun() {
    return graphs ? "graphs" : "nodes" + Checks.ofType(type);
  }
}
