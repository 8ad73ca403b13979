package io.graphflux.spark;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.training.Model;
import io.graphflux.training.Trainer;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import org.apache.spark.BarrierTaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Function1;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** One barrier stage, with a {@link Trainer} and a copy of the model in each task. */
record TrainingJob(
    ModelPlan plan,
    Function<Shard, Stage<SeedBatch, MiniBatch>> loader,
    Servers gradients,
    int workers,
    int batchSize,
    long seed,
    int epochs,
    int patience,
    int checkpointSteps)
    implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(TrainingJob.class);

  /** How training ended, which is the same on all ranks. */
  record Outcome(Trainer.Result result, double testAccuracy, String weightsSha256)
      implements Serializable {}

  private interface Task
      extends Function1<scala.collection.Iterator<Integer>, scala.collection.Iterator<byte[]>>,
          Serializable {}

  Outcome run(SparkSession spark) {
    long items = plan.storage().size("train");
    if (items < workers) {
      throw Checks.refuse(
          "SparkTrainer: the split \"train\" has %d nodes for %d workers; mark more in the column split, or use fewer workers",
          items, workers);
    }
    // A server that cannot be reached is reported here, and not after four attempts at the stage.
    gradients.connect().close();
    ClassTag<byte[]> tag = ClassTag.apply(byte[].class);
    Task task = _ -> CollectionConverters.asScala(List.of(runRank()).iterator());
    RDD<byte[]> ranks =
        Jobs.numbers(spark, workers).rdd().barrier().mapPartitions(task, false, tag);
    // Spark retries a barrier stage only if it feeds a shuffle.
    Set<Outcome> outcomes =
        JavaRDD.fromRDD(ranks, tag).repartition(1).collect().stream()
            .map(packed -> Jobs.unpack(packed, Outcome.class))
            .collect(Collectors.toSet());
    NewFiles.removeAbandoned(plan.checkpoints());
    if (outcomes.size() != 1) {
      throw new IllegalStateException(
          "the workers ended differently: "
              + outcomes
              + "; give all of them the same model settings");
    }
    return outcomes.iterator().next();
  }

  private byte[] runRank() {
    try {
      return Jobs.pack(train(BarrierTaskContext.get()));
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  private Outcome train(BarrierTaskContext context) throws Exception {
    int rank = context.partitionId();
    // Rank 0 names the attempt and its checkpoint, so that a late task of a failed attempt can
    // neither add to a sum nor make the ranks start from different steps.
    String said = rank == 0 ? Table.newId() + "/" + CheckpointCopy.newest(plan.checkpoints()) : "";
    String[] start = String.join("", context.allGather(said)).split("/", -1);
    Shard shard = new TaskShard(plan.storage(), rank, workers);
    AllReduce peers = new AllReduce(gradients.resident(), start[0], rank, workers);
    try (Model model = plan.builder(shard.features()).replicated(peers::sum).build();
        CheckpointCopy copy = new CheckpointCopy(plan.checkpoints())) {
      Stage<SeedBatch, MiniBatch> stages = loader.call(shard);
      ToDoubleFunction<String> accuracy =
          split -> accuracy(model, shard.items(split), stages, peers);
      Trainer.Result result =
          Trainer.of(
                  model, shard.items("train").shuffle(seed).batches(batchSize).evenShards(), stages)
              .validation(() -> accuracy.applyAsDouble("validation"))
              .epochs(epochs)
              .patience(patience)
              // The data set's id stands for its contents.
              .setting("data set", plan.storage().manifest().id())
              .setting("workers", workers)
              .setting("batch size", batchSize)
              .setting("shuffle seed", seed)
              .checkpoints(copy.download(start[1]), checkpointSteps)
              // The copies stay equal bit for bit, so one rank's state is everybody's.
              .onCheckpoint(rank == 0 ? copy::upload : _ -> {})
              .onEpoch(epoch -> LOG.info("rank {}: {}", rank, epoch))
              .fit();
      return new Outcome(result, accuracy.applyAsDouble("test"), model.weightsSha256());
    }
  }

  /** Over the shards of all ranks; NaN if they are empty. */
  private double accuracy(
      Model model, Items own, Stage<SeedBatch, MiniBatch> stages, AllReduce peers) {
    long seeds = own.batches(1).batchCount();
    double share =
        model.evaluate(own.shuffle(seed).batches(batchSize).epoch(0).transform(stages)).accuracy();
    float[] counts = {(float) Math.round(share * (double) seeds), (float) seeds};
    peers.sum(counts);
    return (double) counts[0] / counts[1];
  }
}
