package io.graphflux.internal.importer;

import static java.util.Objects.requireNonNull;

import io.graphflux.graph.EdgeType;
import io.graphflux.importer.ColumnRole;
import io.graphflux.importer.ImportReport;
import io.graphflux.internal.Checks;
import io.graphflux.internal.dataset.FolderDraft;
import io.graphflux.internal.dataset.Metadata;
import io.graphflux.internal.files.Io;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One import, from the inputs to the finished folder. */
public final class ImportJob {
  /** The node type of edges that have relations but were given no types. */
  private static final String PLAIN_NODES = "node";

  private ImportJob() {}

  public static ImportReport run(Settings settings, Path folder) {
    settings.paths().stream().filter(path -> !Files.isDirectory(path)).forEach(Io::regularFile);
    try (FolderDraft draft = open(settings, folder);
        Database db = new Database(draft.scratch(), settings)) {
      Context context = new Context(settings, db, new Roles(settings.columns), new ArrayList<>());
      Manifest manifest = new Manifest(context, draft);
      Map<String, ImportReport.EdgeCounts> edges = write(context, Planner.plan(context), manifest);
      manifest.write();
      draft.publish();
      return new ImportReport(manifest.nodeCounts(), edges, List.copyOf(context.notes()));
    } catch (IOException e) {
      throw Io.cannotWrite(folder, e);
    }
  }

  private static Map<String, ImportReport.EdgeCounts> write(
      Context context, Plan plan, Manifest manifest) throws IOException {
    if (context.roles().isChosen(ColumnRole.RELATION) && plan.nodes.containsKey("")) {
      plan.nodes.put(PLAIN_NODES, plan.nodes.remove(""));
      plan.edges.replaceAll(
          edges -> new Plan.Edges(new EdgeType(PLAIN_NODES, "edge", PLAIN_NODES), edges.table()));
    }
    List<EdgeRows> edges = plan.edges.stream().map(table -> EdgeRows.read(context, table)).toList();
    Map<String, NodeSet> nodes = new HashMap<>();
    boolean labelled = false;
    for (Map.Entry<String, Plan.Nodes> entry : plan.nodes.entrySet()) {
      String type = entry.getKey();
      NodeInputs inputs =
          new NodeInputs(
              context,
              type,
              entry.getValue(),
              edges.stream().flatMap(rows -> rows.uses(type).stream()).toList());
      nodes.put(type, inputs.nodes());
      labelled |= new NodeImport(context, type, entry.getValue(), inputs, manifest).write();
    }
    if (nodes.values().stream().allMatch(set -> set.count() == 0)) {
      throw Checks.refuse(
          "%s has no edges; give a table with at least one", edges.getFirst().table().origin());
    }
    EdgeImport writer =
        new EdgeImport(context, manifest, !labelled && context.settings().splitAsked);
    for (EdgeRows rows : edges) {
      writer.write(
          rows,
          requireNonNull(nodes.get(rows.type().source())),
          requireNonNull(nodes.get(rows.type().destination())));
    }
    if (!labelled && !context.settings().splitAsked) {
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
