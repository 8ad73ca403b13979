package io.graphflux.spark;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.internal.fit.Checkpoints;
import io.graphflux.internal.fit.EpochLoop;
import io.graphflux.internal.fit.Schedule;
import io.graphflux.internal.learner.Learner;
import io.graphflux.pipeline.Stage;
import io.graphflux.training.Trainer;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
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

/** One barrier stage, with a {@link Replica} in each task. */
record TrainingJob(
    ModelPlan plan,
    Function<Shard, Stage<SeedBatch, MiniBatch>> loader,
    Servers gradients,
    int workers,
    int batchSize,
    long seed,
    Schedule schedule)
    implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(TrainingJob.class);

  /** How training ended, which is the same on all ranks. */
  record Outcome(EpochLoop.End end, double testAccuracy, String weightsSha256)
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
    try (Learner model = plan.build(shard.features());
        CheckpointCopy copy = new CheckpointCopy(plan.checkpoints())) {
      Replica replica =
          new Replica(
              model,
              shard,
              loader.call(shard),
              items -> items.shuffle(seed).batches(batchSize),
              new AllReduce(gradients.resident(), start[0], rank, workers));
      try (Checkpoints own =
          Checkpoints.open(copy.download(start[1]), settings(model), replica.fingerprints())) {
        EpochLoop.End end =
            EpochLoop.run(
                replica,
                schedule,
                copy.sharing(own, rank == 0),
                Trainer.Epoch::new,
                epoch -> LOG.info("rank {}: {}", rank, epoch));
        return new Outcome(end, replica.accuracy("test"), model.weightsSha256());
      }
    }
  }

  private Map<String, String> settings(Learner model) {
    Map<String, String> settings = new TreeMap<>(model.description());
    settings.put("data set", plan.storage().manifest().id());
    settings.put("workers", Integer.toString(workers));
    settings.put("batch size", Integer.toString(batchSize));
    settings.put("shuffle seed", Long.toString(seed));
    return settings;
  }
}
