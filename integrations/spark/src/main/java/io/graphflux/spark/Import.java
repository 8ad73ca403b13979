package io.graphflux.spark;

import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Checks;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Writes a data set from frames by type, in sorted order. */
record Import(
    SparkSession spark,
    Map<String, Dataset<Row>> nodes,
    Map<String, Dataset<Row>> edges,
    int shards) {
  /** All schemas are checked before the first job starts. */
  Storage into(Folder folder) {
    if (edges.isEmpty()) {
      throw Checks.refuse("DatasetWriter: there are no edges; add nodes and edges");
    }
    for (String type : nodes.keySet()) {
      if (type.contains(":") || (type.isEmpty() && nodes.size() > 1)) {
        throw Checks.refuse(
            "DatasetWriter: a node type is \"%s\"; give each a name without a colon", type);
      }
      Dataset<Row> _ = NodeWriter.select(nodeColumns(type));
    }
    edges.keySet().forEach(this::edgeRows);
    return folder.fill(() -> write(folder));
  }

  private Storage write(Folder folder) {
    String id = Table.newId();
    Map<String, Manifest.NodeTables> nodeTables = new LinkedHashMap<>();
    for (String type : nodes.keySet()) {
      nodeTables.put(
          type, NodeWriter.write(nodeColumns(type), folder, id + "-n" + nodeTables.size(), shards));
    }
    Map<String, Manifest.EdgeTables> edgeTables = new LinkedHashMap<>();
    Manifest manifest = new Manifest(Manifest.VERSION, id, shards, nodeTables, edgeTables);
    Storage storage = new Storage(folder, manifest, null, null);
    for (String name : edges.keySet()) {
      EdgeType type = EdgeType.of(name);
      Columns given = edgeColumns(name);
      EdgeWriter writer =
          new EdgeWriter(
              folder,
              id + "-e" + edgeTables.size(),
              given.what(),
              Table.ranges(manifest.nodesOf(type.destination()).count(), shards),
              given.has("weight"));
      edgeTables.put(
          name,
          writer.write(
              edgeRows(name),
              storage.nodeIds(spark, type.source()),
              storage.nodeIds(spark, type.destination())));
    }
    manifest.write(folder);
    return storage;
  }

  private Dataset<Row> edgeRows(String name) {
    EdgeType type = EdgeType.of(name);
    return EdgeWriter.select(
        edgeColumns(name), nodeColumns(type.source()), nodeColumns(type.destination()));
  }

  private Columns nodeColumns(String type) {
    return new Columns("the nodes" + Checks.ofType(type), Checks.known("node type", type, nodes));
  }

  private Columns edgeColumns(String type) {
    return new Columns("the edges" + Checks.ofType(type), Checks.known("edge type", type, edges));
  }
}
