package io.graphflux.importer;

import static java.util.Objects.requireNonNull;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.DatasetDraft;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One import, from the inputs to the finished folder. */
final class ImportJob {
  private ImportJob() {}

  static ImportReport run(Importer settings, Path folder) {
    settings.paths().stream().filter(path -> !Files.isDirectory(path)).forEach(Io::regularFile);
    if (!settings.overwrite && Files.exists(folder.resolve(Dataset.METADATA_FILE))) {
      throw Checks.refuse(
          "%s already holds a data set; choose a new folder, or replace it with --overwrite",
          folder);
    }
    try (DatasetDraft draft =
            settings.overwrite
                ? DatasetDraft.replacing(folder, settings.paths())
                : DatasetDraft.in(folder);
        Database db = new Database(draft.scratch(), settings)) {
      Times times = new Times(settings.timeFormat, new ArrayList<>());
      Context context =
          new Context(settings, db, settings.columns, new ArrayList<>(), new HashSet<>(), times);
      Plan plan = new Planner(context, new Sources(context), new Plan()).openAll();
      ImportReport report = write(context, plan, new ArrayWriter(context, draft, 0));
      draft.demotePartialAttributes();
      List<String> kept = draft.publish();
      if (!kept.isEmpty()) {
        context.note(
            "%s: the old files %s stay, as they may be yours; nothing uses them any more",
            folder, Context.list(kept));
      }
      return new ImportReport(report.nodes(), report.edges(), List.copyOf(context.notes()));
    } catch (IOException e) {
      throw Io.cannotWrite(folder, e);
    }
  }

  private static ImportReport write(Context context, Plan plan, ArrayWriter arrays)
      throws IOException {
    Context ofEdges = context.without(ColumnRole.ID, ColumnRole.LABEL, ColumnRole.SPLIT);
    Context ofNodes =
        context.without(
            ColumnRole.SOURCE, ColumnRole.TARGET, ColumnRole.WEIGHT, ColumnRole.RELATION);

    List<EdgeRows> edges = new ArrayList<>();
    plan.edges.forEach(table -> edges.add(EdgeRows.read(ofEdges, table)));
    edges.sort(Comparator.comparing(rows -> rows.type().relation().matches(EdgeImport.REVERSE)));
    if (plan.nodes.containsKey("") && edges.getFirst().relation().isPresent()) {
      plan.nodes.put(EdgeRows.PLAIN.source(), plan.nodes.remove(""));
    }
    Map<String, NodeSet> nodes = new HashMap<>();
    List<NodeImport> writers = new ArrayList<>();
    for (Map.Entry<String, Plan.Nodes> entry : plan.nodes.entrySet()) {
      String type = entry.getKey();
      List<NodeSet.Use> uses = edges.stream().flatMap(rows -> rows.uses(type).stream()).toList();
      NodeInputs inputs = new NodeInputs(ofNodes, type, entry.getValue(), uses);
      nodes.put(type, inputs.reached);
      writers.add(new NodeImport(ofNodes, type, entry.getValue(), inputs, arrays));
      writers.getLast().writeFeatures();
    }
    context.times().settle(context);
    boolean labelled = false;
    for (NodeImport writer : writers) {
      labelled |= writer.finish();
    }
    for (Plan.Graphs graphs : plan.graphs) {
      GraphImport.write(arrays, edges.getFirst().type().source(), graphs);
      labelled = true;
    }
    Importer settings = context.settings();
    if (!labelled && (settings.labelKind != null || settings.missingLabel != null)) {
      throw Checks.refuse("no labels were found; name their column with --label-column");
    }
    EdgeImport writer = new EdgeImport(context, arrays, !labelled && settings.splitAsked);
    for (EdgeRows rows : edges) {
      NodeSet from = requireNonNull(nodes.get(rows.type().source()));
      writer.write(rows, from, requireNonNull(nodes.get(rows.type().destination())));
    }
    if (!labelled && !settings.splitAsked) {
      context.note(
          "there is no task to train on; add labels, or --split 0.8,0.1,0.1 to predict links");
    }
    Map<String, Integer> counts = new TreeMap<>();
    nodes.forEach((type, set) -> counts.put(type, set.count()));
    return new ImportReport(Collections.unmodifiableMap(counts), writer.counts(), List.of());
  }
}
