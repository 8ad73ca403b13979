package io.graphflux.cli;

import io.graphflux.accelerator.Placement;
import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.pipeline.Batches;
import io.graphflux.stages.Stages;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import reactor.core.publisher.Flux;

@Command(
    name = "sample",
    description = "Print batches in the data set's own ids, to look inside a pipeline.")
final class SampleCommand extends DatasetCommand {
  @Mixin private SeedOptions seeds = new SeedOptions();
  @Mixin private SamplingOptions sampling = new SamplingOptions();
  @Mixin private DrawOptions draws = new DrawOptions();
  @Mixin private TimeOptions times = new TimeOptions();

  @Option(
      names = "--features",
      paramLabel = "NAME",
      split = ",",
      description = "Node features to print.")
  private String[] nodeFeatures = {};

  @Option(
      names = "--edge-features",
      paramLabel = "NAME",
      split = ",",
      description = "Edge features to print.")
  private String[] edgeFeatures = {};

  @Mixin private OpenOptions dataOptions = new OpenOptions();
  @Mixin private PlacementOptions placementOptions = new PlacementOptions();
  @Mixin private CommonOptions common = new CommonOptions();

  @Override
  public void run() {
    Output output = common.output();
    try (Dataset data = dataOptions.open(folder);
        Placement placement = placementOptions.openOnCpuUnlessAsked()) {
      Graph graph = placement.graph(data.graph());
      FeatureStore features = placementOptions.features(placement, printed(data));
      Flux<MiniBatch> pipeline =
          seeds
              .batches(
                  data,
                  items -> items.withTimes(times.bound(items, graph)),
                  sampling.batchSize(),
                  common.seed())
              .transform(
                  placement.loader(
                      draws.stages(graph, sampling, times.mostRecent),
                      Stages.fetchFeatures(features, features.keys())))
              .transform(Stages.copyTo(Device.cpu()))
              .transform(sampling.prefetch(common.threads()));
      try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
        for (MiniBatch batch : batches) {
          output.outline("batch " + batch.position().index(), new BatchFields(batch, data).all());
          if (output.out().checkError()) {
            return; // The reader has gone, as after `| head`.
          }
        }
      }
    }
  }

  /**
   * The features asked for. Attributes of the graph, such as weights and times, can be printed too.
   */
  private FeatureStore printed(Dataset data) {
    FeatureStore all = data.features();
    for (FeatureKey key : data.graph().attributes()) {
      all = all.keys().contains(key) ? all : all.with(key, data.graph().attribute(key));
    }
    List<FeatureKey> keys =
        new ArrayList<>(
            FeatureRows.keysNamed("--features", all, FeatureKey.Domain.NODE, nodeFeatures));
    keys.addAll(
        FeatureRows.keysNamed("--edge-features", all, FeatureKey.Domain.EDGE, edgeFeatures));
    FeatureStore printed = FeatureStore.empty();
    for (FeatureKey key : keys) {
      printed = printed.with(key, all.get(key));
    }
    return printed;
  }
}
