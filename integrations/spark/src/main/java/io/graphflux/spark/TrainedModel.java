package io.graphflux.spark;

import io.graphflux.training.Model;
import io.graphflux.training.Trainer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * The best weights of a {@link SparkTrainer}'s run, which stay in its checkpoint folder. Any thread
 * of the driver may use it.
 */
public final class TrainedModel {
  private final SparkSession spark;
  private final ModelPlan plan;
  private final TrainingJob.Outcome outcome;

  TrainedModel(SparkSession spark, ModelPlan plan, TrainingJob.Outcome outcome) {
    this.spark = spark;
    this.plan = plan;
    this.outcome = outcome;
  }

  /** The epochs, the best of them, and its validation accuracy. */
  public Trainer.Result result() {
    return outcome.result();
  }

  /** On the loader's batches of the split {@code test}; NaN if that is empty. */
  public double testAccuracy() {
    return outcome.testAccuracy();
  }

  /** As {@link Model#weightsSha256()}. */
  public String weightsSha256() {
    return outcome.weightsSha256();
  }

  /** {@link #embeddings(String, String)} of the only node type. */
  public Dataset<Row> embeddings(String folder) {
    return embeddings(plan.storage().onlyNodeType(), folder);
  }

  /**
   * Runs layer-wise inference over all edges now, and returns the rows of {@link Model#embed} as
   * the columns {@code id} and {@code embedding}.
   *
   * @param folder new or empty, for the layers' tables. The frame reads the last of them, so delete
   *     it only after saving the frame.
   */
  public Dataset<Row> embeddings(String nodeType, String folder) {
    return new InferenceJob(
            Table.newId(), plan, weightsSha256(), nodeType, Folder.at(spark, folder))
        .run(spark);
  }
}
