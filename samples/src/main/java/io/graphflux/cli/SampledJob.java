package io.graphflux.cli;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Task;
import io.graphflux.device.Lease;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.Checks;
import io.graphflux.internal.Hash;
import io.graphflux.internal.fit.SampledSession;
import io.graphflux.internal.fit.Session;
import io.graphflux.internal.learner.Learner;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Scores;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Training on sampled mini-batches, through the pipeline that suits the task. */
final class SampledJob implements TrainingJob {
  /** Past this many nodes per validation seed, sampling costs less than a pass over the graph. */
  private static final int NODES_PER_SEED = 20;

  private final Workbench bench;
  private final SamplingOptions sampling;
  private final CommonOptions common;
  private final FeatureStore features;
  private final Stage<SeedBatch, SampledBatch> sample;
  private final int layers;
  private final boolean temporal;
  private final Model model;

  /** {@code fanoutGiven} is false if the fanouts are only the default. */
  SampledJob(
      Workbench bench,
      ModelOptions settings,
      SamplingOptions sampling,
      boolean fanoutGiven,
      LinkOptions links,
      CommonOptions common) {
    this.bench = bench;
    this.sampling = sampling;
    this.common = common;
    Task task = bench.task();
    Optional<Temporal> times = links.temporal(task.train());
    temporal = times.isPresent();
    Fanouts fanouts = fanouts(settings.layers, fanoutGiven);
    layers = fanouts.layers();
    Sampler sampler = sampling.sampler(!temporal);
    Stage<SeedBatch, SampledBatch> neighbors =
        Stages.sampleNeighbors(
            bench.graph(), fanouts, times.map(sampler::temporal).orElse(sampler));
    if (task.isLink()) {
      Stage<SeedBatch, SeedBatch> negatives = links.negatives(bench.graph());
      // A strict time bound already hides a seed link, and earlier ones between its ends are fair.
      sample =
          (temporal ? negatives : negatives.then(links.exclusion(bench.graph(), linkTypes(task))))
              .then(neighbors);
    } else {
      links.requireNoLinkFlags(task);
      sample = neighbors;
    }
    if (temporal && settings.embeddingWidth == null) {
      // An embedding would learn who was active in the training period, which is no guide to later.
      settings.embeddingWidth = 0;
    }
    features = settings.features(bench);
    model = settings.build(bench, layers, common);
  }

  @Override
  public Session session() {
    Items items =
        Items.of(bench.task().train()).shuffle(common.seed()).batches(sampling.batchSize());
    return new SampledSession(
        (Learner) model, items, loader("train").then(Stages.observe(bench.log())), this::validate);
  }

  @Override
  public int layers() {
    return layers;
  }

  @Override
  public Scores test() {
    return score("test", bench.task().test(), true);
  }

  @Override
  public void close() {
    model.close();
  }

  private double validate() {
    ItemSet items = bench.task().validation();
    return TaskMetric.of(bench.task())
        .of(score("validate", items, bench.graph().nodeCount() <= NODES_PER_SEED * items.size()));
  }

  /** Links and times change the graph from seed to seed, so they are always sampled. */
  private Scores score(String name, ItemSet items, boolean wholeGraph) {
    Objective objective = Objective.of(bench.task());
    if (items.types().stream()
        .anyMatch(type -> !bench.task().isLink() && !items.columns(type).containsKey("labels"))) {
      return Scores.of(objective);
    }
    if (!wholeGraph || temporal || bench.task().isLink() || items.size() == 0) {
      return model.evaluate(
          Items.of(items)
              .seed(Hash.of(common.seed(), name))
              .batches(sampling.batchSize())
              .epoch(0)
              .transform(loader(name)));
    }
    try (Lease lease = Lease.open()) {
      return Scores.of(
          objective,
          model.infer(bench.graph(), features, bench.placement().featureDevice(), lease),
          items);
    }
  }

  private Stage<SeedBatch, MiniBatch> loader(String name) {
    Stage<SeedBatch, MiniBatch> load =
        bench
            .placement()
            .loader(
                sample.then(bench.stack().lookahead()),
                Stages.<SampledBatch>fetchFeatures(features, model.inputs()));
    return load.then(sampling.<MiniBatch>prefetch(common.threads()))
        .then(BatchProgress.stage(common.output(), name, bench::missRate));
  }

  private Fanouts fanouts(@Nullable Integer asked, boolean given) {
    if (given || (asked == null && !temporal)) {
      Fanouts fanouts = sampling.fanouts();
      if (asked != null && asked != fanouts.layers()) {
        throw Checks.refuse(
            "--layers is %d but --fanout has %d numbers; give one per layer",
            asked, fanouts.layers());
      }
      return fanouts;
    }
    if (asked == null) {
      common
          .output()
          .notice("Seeds have times, so each gets a tree of its own: using --fanout 5,5.");
      return Fanouts.fromInput(5, 5);
    }
    if (asked < 1 || asked > 1024) {
      throw Checks.refuse("--layers is %d; use 1 to 1024", asked);
    }
    return Fanouts.fromInput(IntStream.range(0, asked).map(_ -> 10).toArray());
  }

  private static List<String> linkTypes(Task task) {
    return Stream.of(task.train(), task.validation(), task.test())
        .filter(items -> items.size() > 0)
        .flatMap(items -> items.types().stream())
        .distinct()
        .toList();
  }
}
