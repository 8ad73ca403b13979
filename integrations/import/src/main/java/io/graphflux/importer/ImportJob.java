package io.graphflux.importer;

import static java.util.Objects.requireNonNull;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.DatasetDraft;
import io.graphflux.dataset.TaskSpec;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
      Map<ColumnRole, List<String>> chosen = new EnumMap<>(settings.columns);
      Context context =
          new Context(settings, db, chosen, new ArrayList<>(), new HashSet<>(), times);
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
    List<String> names = context.chosen().getOrDefault(ColumnRole.LABEL, List.of());
    Stream<Table> nodeTables = plan.tables().stream().skip(plan.edges.size());
    // A label that only edges have is theirs.
    if (!names.isEmpty()
        && nodeTables.allMatch(
            table -> new Rows(context, table).chosen(ColumnRole.LABEL).isEmpty())) {
      context.chosen().putIfAbsent(ColumnRole.LINK_LABEL, names);
    }
    Context ofEdges = context.without(ColumnRole.ID, ColumnRole.LABEL, ColumnRole.SPLIT);
    Context ofNodes =
        context.without(
            ColumnRole.SOURCE,
            ColumnRole.TARGET,
            ColumnRole.WEIGHT,
            ColumnRole.RELATION,
            ColumnRole.LINK_LABEL);

    List<EdgeRows> edges = new ArrayList<>();
    plan.edges.forEach(table -> edges.add(EdgeRows.read(ofEdges, table)));
    edges.sort(Comparator.comparing(rows -> rows.type().relation().matches(EdgeImport.REVERSE)));
    edges.sort(Comparator.comparing(rows -> rows.labels().isEmpty()));
    DatasetDraft.Sets links = labelledLinks(context, edges, arrays.draft());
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
    boolean labelled = links != null;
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
    if (!labelled && settings.splitAsked) {
      links = arrays.draft().task(TaskSpec.of("link_prediction"));
    }
    EdgeImport writer = new EdgeImport(context, arrays, links);
    for (EdgeRows rows : edges) {
      NodeSet from = requireNonNull(nodes.get(rows.type().source()));
      writer.write(rows, from, requireNonNull(nodes.get(rows.type().destination())));
    }
    if (!labelled && !settings.splitAsked) {
      context.note(
          "there is no task to train on; add labels, --link-label-column to predict a column of the edges, or --split 0.8,0.1,0.1 to predict links");
    }
    Map<String, Integer> counts = new TreeMap<>();
    nodes.forEach((type, set) -> counts.put(type, set.count()));
    return new ImportReport(Collections.unmodifiableMap(counts), writer.counts(), List.of());
  }

  /** Adds the task of labelled links, if one is asked for. It is the first, and so the default. */
  private static DatasetDraft.@Nullable Sets labelledLinks(
      Context context, List<EdgeRows> edges, DatasetDraft draft) throws IOException {
    List<String> names = context.chosen().get(ColumnRole.LINK_LABEL);
    if (names == null) {
      return null;
    }
    Stream<NodeLabels> labels = edges.stream().flatMap(rows -> rows.labels().stream());
    List<TaskSpec> kinds = labels.map(known -> known.task("link", false)).distinct().toList();
    if (kinds.size() != 1) {
      throw Checks.refuse(
          kinds.isEmpty()
              ? "no table of edges has the column %s; name the labels of nodes with --label-column"
              : "the tables of edges have different kinds of label in %s; give all the same classes, or --label-kind quantity",
          Context.list(names));
    }
    return draft.task(kinds.getFirst());
  }
}
