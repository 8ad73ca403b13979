package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.HandMade;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.inference.Chunk;
import io.graphflux.internal.inference.Table;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.training.Architecture;
import io.graphflux.training.Checkpoint;
import io.graphflux.training.Decoder;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;

/** The same model code on both devices. */
class TrainingTest extends GpuTestBase {
  private static final int STEPS = 4;

  private record Run(double[] losses, String weights, float[] outputs) {}

  @ParameterizedTest
  @EnumSource(names = "CPU_CPU_CPU", mode = EnumSource.Mode.EXCLUDE)
  void everyModeFollowsTheCpu(Mode mode) {
    assertFollowsTheCpu(mode, Architecture.SAGE);
  }

  @ParameterizedTest
  @EnumSource(names = "SAGE", mode = EnumSource.Mode.EXCLUDE)
  void everyArchitectureFollowsTheCpu(Architecture architecture) {
    assertFollowsTheCpu(Mode.PINNED_PINNED_CUDA, architecture);
  }

  @Test
  void runsAndModesGiveTheSameWeights() {
    String weights = nodes(Mode.PINNED_PINNED_CUDA, Architecture.SAGE).weights;
    if (Emulator.isActive()) {
      Emulator.set("jitter", 100);
    }
    assertThat(nodes(Mode.PINNED_PINNED_CUDA, Architecture.SAGE).weights).isEqualTo(weights);
    assertThat(nodes(Mode.CPU_CPU_CUDA, Architecture.SAGE).weights).isEqualTo(weights);
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU_CPU_CUDA", "PINNED_PINNED_CUDA", "CUDA_CUDA_CUDA"})
  void typedLinksWithLearnedInputsFollowTheCpu(Mode mode) {
    assertThat(links(mode)).containsExactly(links(Mode.CPU_CPU_CPU), within(1e-4));
  }

  @ParameterizedTest
  @EnumSource(names = "CPU_CPU_CPU", mode = EnumSource.Mode.EXCLUDE)
  void whatATaskMaySeeIsTheSameInEveryMode(Mode mode, @TempDir Path folder) {
    // Timed links that are split at random, among so few nodes that some are self-loops.
    HandMade links = new HandMade().nodes("", 20);
    SplittableRandom random = new SplittableRandom(1);
    for (int time = 0; time < 90; time++) {
      int source = random.nextInt(20);
      int destination = random.nextInt(20);
      links
          .edge("", source, destination, time)
          .item(time % 3, "", source, destination)
          .column(time % 3, "", "timestamp", time);
    }
    Sampler last = Sampler.choosing("last", (edges, _, _) -> new int[] {edges.count() - 1});
    try (Dataset data = Dataset.open(links.writeTo(folder))) {
      for (ItemSet items : List.of(data.task().test(), data.task().train().ignoringTimes())) {
        for (Sampler sampler : List.of(Sampler.uniform(), last)) {
          assertThat(convolved(data, items, sampler, mode))
              .containsExactly(convolved(data, items, sampler, Mode.CPU_CPU_CPU), within(1e-4));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CPU_CPU_CUDA", "PINNED_PINNED_CUDA", "CUDA_CUDA_CUDA"})
  void theUsualJobsFollowTheCpuAndOpenOnAGrownGraph(Mode mode, @TempDir Path folder) {
    // Rounding picks the sign of a gradient near zero, and Adam makes a whole step, 0.01, of that.
    assertThat(jobs(mode, folder)).containsExactly(jobs(Mode.CPU_CPU_CPU, folder), within(1e-2));
  }

  /** The losses of each job, and then the rows of its saved model on a graph of one more ring. */
  private static double[] jobs(Mode mode, Path folder) {
    Tensor four = Tensor.of(0, 1, 2, 3);
    Tensor classes = Tensor.of(0, 1, 1, 0);
    Map<Objective, Map<String, Tensor>> jobs = new LinkedHashMap<>();
    jobs.put(new Objective.Classes(2), Map.of("seeds", four, "labels", classes));
    jobs.put(
        new Objective.Quantities(1),
        Map.of("seeds", four, "labels", Tensor.ofFloats(3, 5, Float.NaN, 4)));
    jobs.put(
        new Objective.Links(),
        Map.of("seeds", four.reshape(2, 2), "labels", Tensor.ofFloats(1, 0)));
    jobs.put(
        new Objective.Graphs(new Objective.Classes(2)),
        Map.of(
            "seeds",
            four,
            "labels",
            classes,
            "nodes",
            Tensor.of(0, 5, 5, 10, 10, 10, 10, 15).reshape(4, 2)));
    DoubleStream.Builder results = DoubleStream.builder();
    try (Placement placement = Placement.open(mode, AcceleratorOptions.defaults());
        Lease lease = Lease.open()) {
      Graph graph = placement.graph(rings(15));
      FeatureStore features = placement.features(ofEdges(15));
      jobs.forEach(
          (objective, columns) -> {
            ItemSet items = ItemSet.builder().add("", columns).build();
            Model.Builder builder = Model.builder(graph, features, objective);
            builder = objective.isRegression() ? builder : builder.classWeights(1, 3);
            Path file = folder.resolve("model.gfx");
            try (Model model =
                build(objective.isForLinks() ? builder.decoder(Decoder.DOT) : builder, placement)) {
              DoubleStream.of(
                      train(
                          model,
                          Items.of(items)
                              .epochs(0, STEPS)
                              .transform(model.loader(graph, features))))
                  .forEach(results);
              model.saveTo(file);
            }
            try (Checkpoint saved = Checkpoint.newest(file);
                Model model = Model.open(saved, placement.modelDevice(), 1)) {
              FeatureStore rows =
                  model.infer(
                      placement.graph(rings(20)),
                      placement.features(ofEdges(20)),
                      objective instanceof Objective.Graphs ? items : ItemSet.of(0, 7, 16, 19),
                      placement.featureDevice(),
                      lease);
              for (float value :
                  rows.read(FeatureKey.node(Model.OUTPUT), 0, 1, 2, 3).toFloatArray()) {
                results.add(value);
              }
            }
          });
    }
    return results.build().toArray();
  }

  private static Graph rings(int nodes) {
    int[] sources = IntStream.range(0, nodes).toArray();
    int[] next = IntStream.of(sources).map(node -> node / 5 * 5 + (node + 1) % 5).toArray();
    return Graph.builder().nodes("", nodes).edges("", sources, next).build();
  }

  private static FeatureStore ofEdges(int count) {
    return FeatureStore.empty()
        .with(FeatureKey.edge("feat"), Feature.of(randomFloats(count, 3, 1)));
  }

  private static double[] convolved(Dataset data, ItemSet links, Sampler sampler, Mode mode) {
    try (Placement placement = Placement.open(mode, AcceleratorOptions.defaults())) {
      Graph graph = placement.graph(data.graph());
      Model.Builder gcn =
          Model.builder(graph, data.features(), new Objective.Links())
              .architecture(Architecture.GCN);
      try (Model model = build(gcn.embeddingWidth(4), placement)) {
        Stage<SeedBatch, MiniBatch> loader =
            placement.loader(
                Stages.sampleNegatives(graph, Negatives.uniform(2))
                    .then(Stages.excludeSeedEdges(graph, ReverseEdges.sameType()))
                    .then(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(2, 2), sampler)),
                Stages.fetchFeatures(data.features(), model.inputs()));
        return train(model, Items.of(links).shuffle(0).batches(8).epoch(0).transform(loader));
      }
    }
  }

  private static void assertFollowsTheCpu(Mode mode, Architecture architecture) {
    Run expected = nodes(Mode.CPU_CPU_CPU, architecture);
    Run actual = nodes(mode, architecture);
    assertThat(actual.losses).hasSize(STEPS).containsExactly(expected.losses, within(1e-4));
    assertThat(actual.outputs).containsExactly(expected.outputs, within(2e-3f));
  }

  private static Run nodes(Mode mode, Architecture architecture) {
    try (Dataset data = CommunityGraph.of(600).featureWidth(12).generate();
        Placement placement = Placement.open(mode, AcceleratorOptions.defaults());
        Lease results = Lease.open()) {
      Graph graph = placement.graph(data.graph());
      FeatureStore features = placement.features(data.features());
      try (Model model =
          build(
              Model.builder(graph, features, Objective.of(data.task())).architecture(architecture),
              placement)) {
        Stage<SeedBatch, MiniBatch> loader =
            placement.loader(
                Stages.sampleNeighbors(graph, Fanouts.fromSeeds(4, 4), Sampler.labor()),
                Stages.fetchFeatures(features, model.inputs()));
        double[] losses =
            train(
                model,
                Items.of(data.task().train()).shuffle(1).batches(12).epoch(0).transform(loader));
        FeatureKey key = FeatureKey.node(Model.OUTPUT);
        FeatureStore outputs = model.infer(graph, features, placement.featureDevice(), results);
        assertThat(outputs.get(key).device()).isSameAs(placement.featureDevice());
        return new Run(
            losses,
            model.weightsSha256(),
            outputs.read(key, IntStream.range(0, 600).toArray()).toFloatArray());
      }
    }
  }

  private static double[] links(Mode mode) {
    try (Placement placement = Placement.open(mode, AcceleratorOptions.defaults())) {
      Graph graph = placement.graph(TestGraphs.typed());
      FeatureStore features =
          placement.features(
              FeatureStore.empty()
                  .with(FeatureKey.node("item", "feat"), Feature.of(randomFloats(70, 6, 1))));
      try (Model model =
          build(
              Model.builder(graph, features, new Objective.Links()).embeddingWidth(8), placement)) {
        Stage<SeedBatch, MiniBatch> loader =
            placement.loader(
                Stages.sampleNegatives(graph, Negatives.uniform(1))
                    .then(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(3, 3))),
                Stages.fetchFeatures(features, model.inputs()));
        return train(
            model,
            Items.of(TestGraphs.links(TestGraphs.BUYS)).batches(6).epoch(0).transform(loader));
      }
    }
  }

  private static Model build(Model.Builder builder, Placement placement) {
    return builder
        .layers(2)
        .hidden(16)
        .dropout(0.3)
        .learningRate(0.01)
        .weightDecay(1e-3)
        .clipNorm(1)
        .device(placement.modelDevice())
        .build();
  }

  private static double[] train(Model model, Flux<MiniBatch> epoch) {
    List<Double> losses =
        Pipelines.collect(
            epoch.take(STEPS).transform(Stages.prefetch(2)),
            batch -> {
              model.step(batch);
              return model.takeLoss();
            });
    return losses.stream().mapToDouble(Double::doubleValue).toArray();
  }

  @Test
  void inferenceReadsOnlyATableOnTheGpuInPlaceAndCopiesNoneWhole() {
    try (Placement placement =
            Placement.open(Mode.PINNED_PINNED_CUDA, AcceleratorOptions.defaults());
        Tape tape = Tape.inference(placement.modelDevice())) {
      Tensor pinned = tape.lease().copy(randomFloats(9, 4, 1), placement.featureDevice());
      Tensor near = tape.lease().copy(pinned, tape.device());

      assertThat(Chunk.inPlace(tape, Table.of("", Feature.of(pinned), false))).isNull();
      assertThat(Chunk.inPlace(tape, Table.of("", Feature.of(near), false)).tensor())
          .isSameAs(near);
    }
  }
}
