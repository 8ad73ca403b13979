package io.graphflux.spark;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.pipeline.Stage;
import io.graphflux.training.Model;
import java.util.List;
import org.apache.spark.api.java.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Trains a node classifier on several workers at once, as one barrier stage. The weights depend on
 * the settings alone: not on timing, on where the data is, or on executors that fail. It runs on
 * the driver and owns nothing. Not thread-safe.
 */
public final class SparkTrainer {
  private final SparkDataset data;
  private final Function<Model.Builder, Model.Builder> model;
  private final Function<Shard, Stage<SeedBatch, MiniBatch>> loader;
  private int workers;
  private int batchSize = 1024;
  private long seed;
  private int epochs = Integer.MAX_VALUE;
  private int patience = 25;
  private int checkpointSteps = 500;
  private @Nullable Servers gradients;

  private SparkTrainer(
      SparkDataset data,
      Function<Model.Builder, Model.Builder> model,
      Function<Shard, Stage<SeedBatch, MiniBatch>> loader) {
    this.data = data;
    this.model = model;
    this.loader = loader;
  }

  /**
   * Both functions run in each task.
   *
   * @param model changes the settings of a builder, in the same way on every worker
   * @param loader makes the pipeline for training, validation and test batches
   */
  public static SparkTrainer of(
      SparkDataset data,
      Function<Model.Builder, Model.Builder> model,
      Function<Shard, Stage<SeedBatch, MiniBatch>> loader) {
    return new SparkTrainer(data, model, loader);
  }

  /**
   * The tasks, which must all fit the cluster at once, and the Valkey servers through which they
   * sum their gradients. There is no default.
   */
  public SparkTrainer workers(int count, List<String> servers) {
    workers = Checks.atLeast("SparkTrainer", "the number of workers", count, 1);
    gradients = new Servers(servers, 0);
    return this;
  }

  /** The items in each worker's batch; 1024 by default. A step covers one batch of every worker. */
  public SparkTrainer batches(int size) {
    batchSize = Checks.atLeast("SparkTrainer", "the batch size", size, 1);
    return this;
  }

  /** The seed of the items' order and of every draw; 0 by default. */
  public SparkTrainer shuffle(long seed) {
    this.seed = seed;
    return this;
  }

  /** The most epochs; by default there is no limit. */
  public SparkTrainer epochs(int count) {
    epochs = Checks.atLeast("SparkTrainer", "the number of epochs", count, 1);
    return this;
  }

  /** Stops after this many epochs without a better validation accuracy; 25 by default. */
  public SparkTrainer patience(int epochs) {
    patience = Checks.atLeast("SparkTrainer", "the early stopping patience", epochs, 1);
    return this;
  }

  /** The steps between checkpoints; 500 by default. Each epoch also ends with one. */
  public SparkTrainer checkpointEvery(int steps) {
    checkpointSteps =
        Checks.atLeast("SparkTrainer", "the number of steps between checkpoints", steps, 1);
    return this;
  }

  /**
   * Trains, going on from the newest checkpoint in a folder on any of Hadoop's file systems. One
   * run at a time may use the folder. If training had ended, this only scores the test split.
   */
  public TrainedModel fit(String checkpoints) {
    if (gradients == null) {
      throw Checks.refuse("SparkTrainer: the workers are not set; call workers(count, servers)");
    }
    ModelPlan plan = new ModelPlan(data.storage, model, Folder.at(data.spark, checkpoints));
    return new TrainedModel(
        data.spark,
        plan,
        new TrainingJob(
                plan,
                loader,
                gradients,
                workers,
                batchSize,
                seed,
                epochs,
                patience,
                checkpointSteps)
            .run(data.spark));
  }
}
