package io.graphflux.importer;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A whole graph in one {@code .npz} file, under the names that PyG and OGB give its arrays. */
record ArchiveLayout(Context context, Plan plan) {
  static final List<String> EDGES = List.of("edge_index", "edges", "edge_list");
  static final List<String> FEATURES =
      List.of("feat", "feats", "feature", "features", "node_feat", "node_features", "x");
  static final List<String> LABELS = List.of("label", "labels", "node_label", "node_labels", "y");

  /** Arrays with a row an edge. The first name says what their columns are. */
  private static final List<List<String>> EDGE_VALUES =
      List.of(
          List.of("weight", "edge_weight", "edge_weights"),
          List.of("timestamp", "edge_time", "edge_timestamp", "time", "t"),
          List.of("relation", "edge_type"),
          List.of("edge_attr", "edge_feat", "edge_features"));

  void add(NumpyArchive archive, EdgeType type) {
    Sources sources = new Sources(context);
    List<String> unused = new ArrayList<>(archive.names());
    unused.remove("num_edges_list");
    Function<List<String>, Optional<Source.Dense>> take =
        names -> archive.find(names).filter(unused::remove).map(archive::array);
    Table edges = sources.ends(take.apply(EDGES).orElseGet(() -> archive.array("edge_index")));
    if (type.source().equals(type.destination())) {
      Plan.Nodes nodes = plan.nodes(type.source());
      take.apply(List.of("num_nodes", "num_nodes_list"))
          .ifPresent(array -> fix(type.source(), sources.table(array)));
      take.apply(FEATURES).ifPresent(array -> nodes.features.put(Plan.FEATURE, array));
      take.apply(LABELS).ifPresent(array -> nodes.labels = array);
      // As in PyG, time describes the nodes unless it has a row an edge.
      boolean ofNodes =
          unused.contains("time") && archive.array("time").file().rows() != edges.size();
      take.apply(ofNodes ? List.of("time") : List.of("node_time", "node_year"))
          .ifPresent(array -> nodes.times = sources.table(array));
      for (int part = 0; part < Splits.NAMES.size(); part++) {
        for (Source.Dense set : take.apply(Splits.usual(part)).stream().toList()) {
          boolean mask = set.file().type() == DataType.BOOL || set.origin().matches("(?i).*masks?");
          nodes.sets.put(part, new Plan.Members(sources.members(set).table(), mask));
        }
      }
    }
    for (List<String> names : EDGE_VALUES) {
      for (Source.Dense values : take.apply(names).stream().toList()) {
        edges = sources.beside(edges, sources.table(values), names.getFirst());
      }
    }
    plan.add(type, edges);
    if (!unused.isEmpty()) {
      context.note("%s: the arrays %s are not imported", archive.file(), Context.list(unused));
    }
  }

  private void fix(String type, Table counts) {
    if (counts.size() != 1) {
      throw Checks.refuse(
          "%s counts %d graphs; import several graphs from OGB's CSV layout",
          counts.origin(), counts.size());
    }
    plan.fix(type, counts.origin(), context.db().numbers("SELECT c0::BIGINT FROM " + counts)[0], 0);
  }
}
