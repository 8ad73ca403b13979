package io.graphflux.samples.spark;

import io.graphflux.sampling.Fanouts;
import io.graphflux.spark.SparkDataset;
import io.graphflux.spark.SparkTrainer;
import io.graphflux.spark.TrainedModel;
import io.graphflux.stages.Stages;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** From Parquet files of nodes and edges to a Parquet file of embeddings. */
public final class SparkSample {
  private SparkSample() {}

  /**
   * Takes a folder with {@code nodes} and {@code edges}, a new folder, the workers, and servers.
   */
  public static void main(String[] args) {
    if (args.length < 4) {
      System.err.println("usage: SparkSample INPUT OUTPUT WORKERS VALKEY_URI...");
      System.exit(2);
    }
    String input = args[0];
    String output = args[1];
    int workers = Integer.parseInt(args[2]);
    List<String> valkey = List.of(args).subList(3, args.length);
    SparkSession spark = SparkSession.builder().appName("GraphFlux sample").getOrCreate();

    SparkDataset data =
        SparkDataset.writer(spark)
            .nodes(spark.read().parquet(input + "/nodes"))
            .edges(spark.read().parquet(input + "/edges"))
            .shards(2 * workers)
            .writeTo(output + "/data");

    TrainedModel model =
        SparkTrainer.of(
                data,
                builder -> builder.layers(2).hidden(64).learningRate(0.01),
                shard ->
                    Stages.sampleNeighbors(shard.graph(), Fanouts.fromSeeds(10, 10))
                        .then(Stages.fetchFeatures(shard.features(), "feat"))
                        .then(Stages.prefetch(2)))
            .workers(workers, valkey)
            .batches(256)
            .epochs(10)
            .fit(output + "/checkpoints");

    model.embeddings(output + "/layers").write().parquet(output + "/embeddings");

    System.out.println("test accuracy " + model.testAccuracy());
    spark.stop();
  }
}
