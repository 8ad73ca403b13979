package io.graphflux.internal.importer;

import static java.util.Objects.requireNonNull;

import io.graphflux.importer.ColumnRole;
import io.graphflux.importer.ImportReport;
import io.graphflux.internal.Checks;
import io.graphflux.internal.dataset.FolderDraft;
import io.graphflux.internal.dataset.Listing;
import io.graphflux.internal.dataset.Metadata;
import io.graphflux.internal.dataset.TaskData;
import io.graphflux.internal.files.Io;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/** One import, from the inputs to the finished folder. */
public final class ImportJob {
  private ImportJob() {}

  public static ImportReport run(Settings settings, Path folder) {
    settings.paths().stream().filter(path -> !Files.isDirectory(path)).forEach(Io::regularFile);
    try (FolderDraft draft = open(settings, folder);
        Database db = new Database(draft.scratch(), settings)) {
      Context context =
          new Context(
              settings,
              db,
              new Roles(settings.columns),
              new ArrayList<>(),
              new HashSet<>(),
              new Times(settings.timeFormat));
      Listing listing = new Listing(draft);
      ArrayWriter arrays = new ArrayWriter(context, draft, listing, 0);
      Map<String, ImportReport.EdgeCounts> edges = write(context, Planner.plan(context), arrays);
      listing.demotePartialAttributes();
      Metadata written = listing.write(draft.name());
      try (TensorLease lease = new TensorLease()) {
        written.tasks().forEach(task -> TaskData.open(task, written, lease, new ArrayList<>()));
      }
      draft.publish();
      return new ImportReport(listing.nodeCounts(), edges, List.copyOf(context.notes()));
    } catch (IOException e) {
      throw Io.cannotWrite(folder, e);
    }
  }

  private static Map<String, ImportReport.EdgeCounts> write(
      Context context, Plan plan, ArrayWriter arrays) throws IOException {
    Context ofEdges = context.without(ColumnRole.ID, ColumnRole.LABEL, ColumnRole.SPLIT);
    Context ofNodes =
        context.without(
            ColumnRole.SOURCE, ColumnRole.TARGET, ColumnRole.WEIGHT, ColumnRole.RELATION);

    List<EdgeRows> edges =
        plan.edges.stream()
            .map(table -> EdgeRows.read(ofEdges, table))
            .sorted(
                Comparator.comparing(rows -> rows.type().relation().matches(EdgeImport.REVERSE)))
            .toList();
    if (plan.nodes.containsKey("") && edges.getFirst().relation().isPresent()) {
      plan.nodes.put(EdgeRows.PLAIN.source(), plan.nodes.remove(""));
    }
    Map<String, NodeSet> nodes = new HashMap<>();
    List<NodeImport> writers = new ArrayList<>();
    for (Map.Entry<String, Plan.Nodes> entry : plan.nodes.entrySet()) {
      String type = entry.getKey();
      NodeInputs inputs =
          new NodeInputs(
              ofNodes,
              type,
              entry.getValue(),
              edges.stream().flatMap(rows -> rows.uses(type).stream()).toList());
      nodes.put(type, inputs.reached());
      writers.add(new NodeImport(ofNodes, type, entry.getValue(), inputs, arrays));
      writers.getLast().writeFeatures();
    }
    context.times().settle(context);
    boolean labelled = false;
    for (NodeImport writer : writers) {
      labelled |= writer.finish();
    }
    Settings settings = context.settings();
    if (!labelled && (settings.labelKind != null || settings.missingLabel != null)) {
      throw Checks.refuse("no labels were found; name their column with --label-column");
    }
    EdgeImport writer = new EdgeImport(context, arrays, !labelled && settings.splitAsked);
    for (EdgeRows rows : edges) {
      writer.write(
          rows,
          requireNonNull(nodes.get(rows.type().source())),
          requireNonNull(nodes.get(rows.type().destination())));
    }
    if (!labelled && !settings.splitAsked) {
      context.note(
          "there is no task to train on; add labels, or --split 0.8,0.1,0.1 to predict links");
    }
    return writer.counts();
  }

  private static FolderDraft open(Settings settings, Path folder) throws IOException {
    if (!settings.overwrite && Files.exists(folder.resolve(Metadata.FILE))) {
      throw Checks.refuse(
          "%s already holds a data set; choose a new folder, or replace it with --overwrite",
          folder);
    }
    return FolderDraft.open(folder, settings.overwrite, settings.paths());
  }
}
