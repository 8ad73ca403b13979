package io.graphflux.cli;

import static java.util.Objects.requireNonNullElse;

import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Task;
import io.graphflux.internal.deep.DeepNetwork;
import io.graphflux.internal.fit.PartPlan;
import io.graphflux.internal.fit.Session;
import io.graphflux.internal.learner.HistoryTrainer;
import io.graphflux.internal.learner.Learner;
import io.graphflux.partition.Partition;
import io.graphflux.pipeline.Stage;
import io.graphflux.training.Architecture;
import io.graphflux.training.Metric;
import io.graphflux.training.Scores;
import java.util.Map;

/** Training on batches of parts, through histories. */
final class HistoryJob implements TrainingJob {
  private static final int DEFAULT_LAYERS = 2;

  private final Task task;
  private final Metric metric;
  private final int layers;
  private final Learner model;
  private final HistoryTrainer trainer;

  HistoryJob(
      TrainingData loaded,
      Metric metric,
      ModelOptions settings,
      HistoryOptions history,
      Stage<MiniBatch, MiniBatch> prefetch,
      CommonOptions common) {
    task = loaded.task();
    this.metric = metric;
    layers = requireNonNullElse(settings.layers, DEFAULT_LAYERS);
    settings.model = requireNonNullElse(settings.model, Architecture.GCN.toString());
    model = (Learner) settings.build(loaded, layers, common);
    try {
      DeepNetwork _ = HistoryTrainer.networkOf(model);
      Partition partition =
          history.source.partition(loaded.graph(), PartitionOptions.IMBALANCE, common.seed());
      PartPlan plan =
          new PartPlan(
              partition,
              requireNonNullElse(history.partsPerBatch, 1),
              common.seed(),
              prefetch,
              history.directory);
      trainer = new HistoryTrainer(model, loaded.graph(), settings.features(loaded), plan);
    } catch (RuntimeException | Error e) {
      model.close();
      throw e;
    }
  }

  @Override
  public Session session() {
    return trainer.session(
        task.train().ignoringTimes(),
        () -> metric.of(trainer.evaluate(task.validation().ignoringTimes())));
  }

  @Override
  public Map<String, String> fingerprints() {
    return session().fingerprints();
  }

  @Override
  public int layers() {
    return layers;
  }

  @Override
  public Scores test() {
    return trainer.evaluate(task.test().ignoringTimes());
  }

  @Override
  public void close() {
    try (model) {
      trainer.close();
    }
  }
}
