package io.graphflux.cli;

import io.graphflux.accelerator.Placement;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.Items;
import io.graphflux.metrics.PipelineMeters;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Flux;

@Command(
    name = "bench",
    description =
        "Time the loader alone: sampling, compaction and the fetch of features and labels.")
final class BenchCommand extends DatasetCommand {
  enum Workload {
    NEIGHBOR,
    LABOR,
    LINK,
    HETERO
  }

  @Option(
      names = "--workload",
      paramLabel = "NAME",
      description = "neighbor (default), labor, link or hetero.")
  private Workload workload = Workload.NEIGHBOR;

  @Option(names = "--batches", paramLabel = "N", description = "Batches per window (default: 20).")
  private int batches = 20;

  @Option(names = "--windows", paramLabel = "N", description = "Timed windows (default: 5).")
  private int windows = 5;

  @Option(names = "--warmup", paramLabel = "N", description = "Untimed batches (default: 30).")
  private int warmup = 30;

  @Option(
      names = "--negatives",
      paramLabel = "K",
      description = "Negative links per positive (default: 1).")
  private int negatives = 1;

  @Option(
      names = "--frontier-only",
      description = "Sample only for the nodes that the last layer added, as PyG does.")
  private boolean frontierOnly;

  @Option(names = "--no-features", description = "Sample and compact only.")
  private boolean noFeatures;

  @Option(names = "--keep-dtype", description = "Fetch features as stored, not as float32.")
  private boolean keepDtype;

  @Option(names = "--metrics", description = "Feed Micrometer meters, to measure what they cost.")
  private boolean metrics;

  @Mixin private SamplingOptions sampling = new SamplingOptions();
  @Mixin private DataOptions dataOptions = new DataOptions();
  @Mixin private PlacementOptions placementOptions = new PlacementOptions();
  @Mixin private CommonOptions common = new CommonOptions();

  @Override
  public void run() {
    Checks.atLeast("--batches", "the number of batches", batches, 1);
    Checks.atLeast("--windows", "the number of windows", windows, 1);
    Checks.atLeast("--warmup", "the number of batches", warmup, 0);
    Output output = common.output();
    long start = System.nanoTime();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("system", "graphflux-" + Main.VERSION);
    boolean labor = sampling.sampler(workload == Workload.LABOR).sharing().enabled();
    if (workload == Workload.LABOR && !labor) {
      throw Checks.refuse(
          "--workload labor contradicts --sample-mode %s; leave one out", sampling.sampleMode);
    }
    Workload done = labor && workload == Workload.NEIGHBOR ? Workload.LABOR : workload;
    fields.put("workload", done.name().toLowerCase(Locale.ROOT));
    fields.put("sampler", labor ? "labor" : "uniform");
    LoaderTiming timing;
    try (Dataset data = dataOptions.open(folder);
        FeatureStack features = dataOptions.features(data, keepDtype);
        Placement placement = placementOptions.openOnCpuUnlessAsked();
        Progress progress = output.progress("bench", warmup + (long) windows * batches)) {
      FeatureStore store =
          noFeatures ? FeatureStore.empty() : placementOptions.features(placement, features);
      Flux<MiniBatch> pipeline = pipeline(data, features, store, placement);
      double openSeconds = (System.nanoTime() - start) / 1e9;
      timing = new LoaderTiming(pipeline, frontierOnly, warmup, windows, batches, progress);
      fields.putAll(timing.fields());
      fields.put("peak_rss_mib", PeakMemory.mebibytes());
      fields.put("open_s", Output.round(openSeconds, 2));
      fields.put("threads", common.threads());
      fields.put("workers", 0); // Processes, as the peers count them.
      fields.put("features", !noFeatures);
      fields.put("frontier_only", frontierOnly);
      fields.put("mode", placement.mode().toString());
      features
          .missRate(store)
          .ifPresent(rate -> fields.put("cache_miss_rate", Output.round(rate, 4)));
    }
    fields.put(
        "floor_batches_per_s",
        Output.round(CopyFloor.batchesPerSecond(timing.meanFeatureBytes(), common.threads()), 2));
    output.outline("bench " + folder, fields);
  }

  private Flux<MiniBatch> pipeline(
      Dataset data, FeatureStack features, FeatureStore store, Placement placement) {
    if (workload == Workload.HETERO && data.graph().nodeTypes().equals(List.of(""))) {
      throw Checks.refuse("%s has no node types; use --workload neighbor", folder);
    }
    boolean link = workload == Workload.LINK;
    Task task =
        data.tasks().stream()
            .filter(candidate -> candidate.isLink() == link && candidate.train().size() > 0)
            .findFirst()
            .orElseThrow(
                () ->
                    Checks.refuse(
                        "%s has no %s task; pick another --workload",
                        folder, link ? "link" : "node"));
    Graph graph = placement.graph(data.graph());
    Sampler chosen = sampling.sampler(workload == Workload.LABOR);
    Sampler sampler = frontierOnly ? chosen.frontierOnly() : chosen;
    Stage<SeedBatch, SeedBatch> seeds =
        link && negatives != 0
            ? Stages.sampleNegatives(graph, Negatives.uniform(negatives))
            : batches -> batches;
    List<FeatureKey> keys =
        store.keys().stream()
            .filter(key -> key.equals(FeatureKey.node(key.type(), "feat")))
            .toList();
    return Items.of(task.train().ignoringTimes())
        .shuffle(common.seed())
        .batches(sampling.batchSize())
        .epochs(0, Integer.MAX_VALUE)
        .transform(
            placement.loader(
                seeds
                    .then(Stages.sampleNeighbors(graph, sampling.fanouts(), sampler))
                    .then(features.lookahead()),
                Stages.fetchFeatures(store, keys)))
        .transform(sampling.prefetch(common.threads()))
        .transform(
            metrics ? Stages.observe(PipelineMeters.of(new SimpleMeterRegistry())) : flux -> flux);
  }
}
