package io.graphflux.spark;

import io.graphflux.errors.Checks;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A sharded data set on a Hadoop file system, and where executors read it from. By default each
 * copies the graph and the features to its disk once, and maps them until it ends.
 *
 * <p>It holds only the data set's description. Any thread of the driver may use it; tasks get a
 * {@link Shard} instead.
 */
public final class SparkDataset {
  final SparkSession spark;
  final Storage storage;

  SparkDataset(SparkSession spark, Storage storage) {
    this.spark = spark;
    this.storage = storage;
  }

  /** Starts a new data set. */
  public static DatasetWriter writer(SparkSession spark) {
    return new DatasetWriter(spark);
  }

  /** Opens a folder that a {@link DatasetWriter} wrote. */
  public static SparkDataset open(SparkSession spark, String folder) {
    Folder home = Folder.at(spark, folder);
    return new SparkDataset(spark, new Storage(home, Manifest.read(home), null, null));
  }

  /**
   * This data set with a sharded graph, whose in-edges are read from servers: one round trip per
   * layer and server. They are loaded now, unless they are there. Such a graph serves neighbour
   * sampling without weights or times.
   *
   * @param servers {@code valkey://[[user]:password@]host[:port]} of independent servers
   * @param cacheBytes of each executor's heap, for the in-edges that are read most
   */
  public SparkDataset edgesInValkey(List<String> servers, long cacheBytes) {
    ValkeyLoad load = new ValkeyLoad(storage.folder(), new Servers(servers, cacheBytes));
    storage.manifest().edges().values().forEach(edges -> load.edges(spark, edges));
    return on(load.servers(), storage.featureServers());
  }

  /**
   * This data set with its features read from servers. They are loaded now, unless they are there.
   *
   * @param cacheBytes off the heap, for each feature on each executor
   */
  public SparkDataset featuresInValkey(List<String> servers, long cacheBytes) {
    ValkeyLoad load = new ValkeyLoad(storage.folder(), new Servers(servers, cacheBytes));
    storage.featureTables().values().forEach(table -> load.rows(spark, table));
    return on(storage.edgeServers(), load.servers());
  }

  /** Deletes this data set's edges and features from the servers that they were loaded to. */
  public void removeFromValkey(List<String> servers) {
    ValkeyLoad load = new ValkeyLoad(storage.folder(), new Servers(servers, 0));
    storage.manifest().edges().values().forEach(edges -> load.remove(spark, edges.ends()));
    storage.featureTables().values().forEach(table -> load.remove(spark, table));
  }

  /** {@link #nodeIds(String)} of the only node type. */
  public Dataset<Row> nodeIds() {
    return nodeIds(storage.onlyNodeType());
  }

  /** Each node's {@code id}, and its number {@code node} in batches: the id's place when sorted. */
  public Dataset<Row> nodeIds(String nodeType) {
    return storage.nodeIds(spark, nodeType);
  }

  /**
   * Runs {@code work} in one task for each of {@code worldSize} shards of the items, once the
   * result is used. It closes every batch that it makes, and returns plain values.
   */
  public <T> JavaRDD<T> mapShards(int worldSize, FlatMapFunction<Shard, T> work) {
    Checks.atLeast("mapShards", "the world size", worldSize, 1);
    Storage shipped = storage;
    return Jobs.numbers(spark, worldSize)
        .flatMap(rank -> work.call(new TaskShard(shipped, rank, worldSize)));
  }

  private SparkDataset on(@Nullable Servers edges, @Nullable Servers features) {
    return new SparkDataset(
        spark, new Storage(storage.folder(), storage.manifest(), edges, features));
  }
}
