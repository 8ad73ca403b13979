package io.graphflux.cli;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import io.graphflux.training.Architecture;
import io.graphflux.training.Metric;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Scores;
import io.graphflux.training.Trainer;
import org.jspecify.annotations.Nullable;

/** Training on sampled mini-batches, through the pipeline that suits the task. */
final class SampledJob {
  /** Past this many nodes per validation seed, sampling costs less than a pass over the graph. */
  private static final int NODES_PER_SEED = 20;

  private final TrainingData loaded;
  private final Metric metric;
  private final SamplingOptions sampling;
  private final LinkOptions links;
  private final CommonOptions common;
  private final @Nullable Temporal time;
  private final BatchPlan plan;
  private final int testNegatives;
  private final Model model;

  SampledJob(
      TrainingData loaded,
      Metric metric,
      ModelOptions settings,
      SamplingOptions sampling,
      BatchPlan plan,
      LinkOptions links,
      @Nullable Temporal time,
      CommonOptions common) {
    this.loaded = loaded;
    this.metric = metric;
    this.sampling = sampling;
    this.links = links;
    this.common = common;
    this.time = time;
    this.plan = plan;
    testNegatives =
        links.negativesFor(
            metric.negativesPerLink() > 1 ? metric : Metric.of("mrr", new Objective.Links()));
    Model.Builder builder =
        settings.builder(loaded, settings.architecture(Architecture.SAGE), metric, common);
    boolean constant =
        time != null
            && settings.embeddingWidth == null
            && !settings.learnsTastes(loaded.task(), metric);
    if (constant) {
      // An embedding would learn who was active in the training period, which is no guide to later.
      builder.embeddingWidth(0);
    }
    model = loaded.build(builder.layers(plan.layers()), common);
    if (constant && model.inputs().isEmpty()) {
      common
          .output()
          .notice(
              "Nodes have no features, so the model learns from structure alone. To learn who they are, add --embedding-width 64.");
    }
  }

  TrainingJob job() {
    ItemSet train = loaded.task().train().withTimes(time);
    model.checkItems(train);
    // Features that are not in memory are checked as they are used.
    if (!loaded.stack().isStreamed()) {
      model.checkFeatures();
    }
    Trainer trainer = Trainer.of(model, plan.items(), loader("train", links.trainingNegatives()));
    return new TrainingJob(model, trainer, this::validate, this::test);
  }

  private Scores test() {
    ItemSet items = loaded.task().test();
    Scores scores = score("test", items, true, testNegatives);
    long left =
        loaded.task().isLink() && isUnlabelled(items) ? items.size() - scores.rankedCount() : 0;
    if (left > 0) {
      String why =
          "they lead to a node with no time and no earlier edge, or have no true negative.";
      common.output().notice(left + " test links are not scored: " + why);
    }
    return scores;
  }

  private double validate() {
    ItemSet items = loaded.task().validation();
    if (metric.retrieved() > 0) {
      return metric.of(
          model.retrieve(
              loaded.graph(), loaded.features(), items.withTimes(time), metric.retrieved()));
    }
    boolean wholeGraph =
        !plan.blocks() || loaded.graph().nodeCount() <= NODES_PER_SEED * items.size();
    return metric.of(score("validate", items, wholeGraph, links.negativesFor(metric)));
  }

  /** Links and times change the graph from seed to seed, so they are always sampled. */
  private Scores score(String name, ItemSet items, boolean wholeGraph, int negatives) {
    boolean unlabelled = isUnlabelled(items);
    if (items.size() == 0 || (unlabelled && !loaded.task().isLink())) {
      return Scores.of(Objective.of(loaded.task()));
    }
    if (!wholeGraph || time != null || loaded.task().isLink()) {
      // With their negatives, the links of a batch are no more than in training.
      long size =
          unlabelled
              ? plan.size() * (links.trainingNegatives() + 1L) / (negatives + 1L)
              : plan.size();
      Items batches =
          Items.of(items.withTimes(time)).batches(Math.clamp(size, 1, Integer.MAX_VALUE));
      return model.evaluate(name, batches, loader(name, negatives));
    }
    return model.evaluate(
        loaded.graph(),
        loaded.features(),
        items.withTimes(time),
        loaded.placement().featureDevice());
  }

  private static boolean isUnlabelled(ItemSet items) {
    return items.types().stream().anyMatch(type -> !items.columns(type).containsKey("labels"));
  }

  private Stage<SeedBatch, MiniBatch> loader(String name, int negatives) {
    Stage<SeedBatch, SampledBatch> sample =
        loaded.task().isLink()
            ? links.stages(loaded.graph(), negatives, time != null).then(plan.sample())
            : plan.sample();
    Stage<SeedBatch, MiniBatch> load =
        loaded
            .placement()
            .loader(
                sample.then(loaded.stack().lookahead()),
                Stages.<SampledBatch>fetchFeatures(loaded.features(), model.inputs()));
    return load.then(sampling.<MiniBatch>prefetch(common.threads()))
        .then(BatchProgress.stage(common.output(), name, loaded::missRate));
  }
}
