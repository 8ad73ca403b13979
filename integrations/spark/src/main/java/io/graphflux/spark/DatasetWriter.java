package io.graphflux.spark;

import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Turns DataFrames of nodes and edges into a {@link SparkDataset}. Spark maps the ids and sorts the
 * edges, and only counts reach the driver. It owns nothing. Not thread-safe.
 */
public final class DatasetWriter {
  private static final int MOST_SHARDS = 100_000;

  private final Map<String, Dataset<Row>> nodes = new TreeMap<>();
  private final Map<String, Dataset<Row>> edges = new TreeMap<>();
  private final SparkSession spark;
  private int shards = 64;

  DatasetWriter(SparkSession spark) {
    this.spark = spark;
  }

  /** The nodes of a graph without named types. */
  public DatasetWriter nodes(Dataset<Row> frame) {
    return nodes("", frame);
  }

  /**
   * A row per node, with a distinct integer or string {@code id}. Each column of arrays of numbers
   * becomes a float32 feature. If there is a {@code split}, it is {@code train}, {@code
   * validation}, {@code test} or null, and {@code label} is the class, from 0. Other columns are
   * ignored.
   */
  public DatasetWriter nodes(String nodeType, Dataset<Row> frame) {
    return add(nodes, nodeType, frame);
  }

  /** The edges of a graph without named types. */
  public DatasetWriter edges(Dataset<Row> frame) {
    return edges("", frame);
  }

  /**
   * A row per directed edge, with node ids in {@code src} and {@code dst}. A column {@code weight}
   * becomes the edge attribute of that name. Other columns are ignored.
   *
   * @param edgeType {@code source:relation:destination}
   */
  public DatasetWriter edges(String edgeType, Dataset<Row> frame) {
    return add(edges, edgeType, frame);
  }

  /** The tasks that write, load and infer; 64 by default. It changes no batch. */
  public DatasetWriter shards(int count) {
    shards = Checks.oneTo("DatasetWriter", "the number of shards", count, MOST_SHARDS);
    return this;
  }

  /**
   * Writes to a new or empty folder on any of Hadoop's file systems, whole or not at all.
   *
   * @throws IllegalArgumentException naming the id or column, if anything in a frame is wrong
   */
  public SparkDataset writeTo(String folder) {
    // All schemas are checked before the first job starts.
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
    Folder target = Folder.at(spark, folder);
    return new SparkDataset(spark, target.fill(() -> write(target)));
  }

  private DatasetWriter add(Map<String, Dataset<Row>> frames, String type, Dataset<Row> frame) {
    if (frames.putIfAbsent(type, frame) != null) {
      throw Checks.refuse(
          "DatasetWriter: the type \"%s\" was added twice; add the union of its frames once", type);
    }
    return this;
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
