package io.graphflux.importer;

import io.graphflux.files.Io;
import io.graphflux.files.YamlNode;
import io.graphflux.graph.EdgeType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A folder for DGL's {@code CSVDataset}: a meta.yaml that lists tables. Several graphs become one.
 */
record DglLayout(Context context, Plan plan) {
  private static final String FILE = "meta.yaml";
  private static final String VERSION = "1.0.0";

  /** Adds the data set at {@code path}, if it has this layout. */
  boolean add(Path path) {
    Path file = Sources.name(path).equals(FILE) ? path : path.resolve(FILE);
    if (!Files.exists(file)) {
      return false;
    }
    YamlNode meta = YamlNode.read(file);
    if (!meta.get("version").textOr(VERSION).equals(VERSION)) {
      throw meta.get("version").expected(VERSION);
    }
    List<YamlNode> edges = meta.get("edge_data").items();
    if (edges.isEmpty()) {
      throw meta.get("edge_data").expected("at least one entry with a file_name");
    }
    for (YamlNode entry : edges) {
      List<String> parts = entry.get("etype").items().stream().map(YamlNode::text).toList();
      String name = parts.isEmpty() ? "_V:_E:_V" : String.join(":", parts);
      boolean untyped =
          edges.size() == 1 && meta.get("node_data").items().size() <= 1 && name.equals("_V:_E:_V");
      Table table =
          keyed(keyed(table(entry), entry, "src_id", "source"), entry, "dst_id", "target");
      plan.add(untyped ? EdgeType.UNTYPED : EdgeType.of(name), table);
    }
    for (YamlNode entry : meta.get("node_data").items()) {
      String type = plan.nodes.containsKey("") ? "" : entry.get("ntype").textOr("_V");
      if (plan.nodes(type).table != null || type.contains(":")) {
        throw entry.get("ntype").expected("each node table a type of its own, without a colon");
      }
      plan.nodes(type).table = keyed(table(entry), entry, "node_id", "id").stored();
    }
    if (!meta.get("graph_data").isAbsent()) {
      context.note("%s: graph_data describes whole graphs, and is not imported", file);
    }
    return true;
  }

  private Table table(YamlNode entry) {
    Table table =
        TextTables.open(context, entry.file().resolveSibling(entry.get("file_name").text()));
    return table.commas() == Table.Commas.DECIMAL ? table : table.with(Table.Commas.LIST);
  }

  /**
   * Gives an id column its usual name. Ids are local to a graph, so with graphs they become
   * GRAPH/ID.
   */
  private static Table keyed(Table table, YamlNode entry, String field, String usualName) {
    String name = entry.get(field + "_field").textOr(field);
    Column id =
        Roles.named(table.columns(), List.of(Column.plain(name))).stream().findFirst().orElse(null);
    if (id == null) {
      throw entry.refuse(
          "%s has no column \"%s\"; name the one it has under %s_field"
              .formatted(table.origin(), Io.excerpt(name), field));
    }
    List<Column> columns = new ArrayList<>(table.columns());
    columns.remove(id);
    List<Column> graph =
        Roles.named(columns, List.of(Column.plain(entry.get("graph_id_field").textOr("graph_id"))));
    if (graph.isEmpty()) {
      columns.addFirst(id.named(usualName));
      return table.with(columns);
    }
    columns.addFirst(new Column(usualName, field, Column.Kind.TEXT));
    String both = graph.getFirst().sql() + " || '/' || " + id.sql();
    return table.in("(SELECT *, %s AS %s FROM %s)".formatted(both, field, table)).with(columns);
  }
}
