package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.TaskSpec;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Hash;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Flux;

class SavedModelTest {
  private static final List<String> NAMES = List.of("ann", "bo\nb", "çem", "dee");

  @TempDir Path folder;

  /** A path through the first four names, and an edge from each of them to any other. */
  private static Dataset people(List<String> names) {
    IntStream.Builder sources = IntStream.builder();
    IntStream.Builder destinations = IntStream.builder();
    for (int i = 1; i < NAMES.size() && names.containsAll(NAMES); i++) {
      sources.add(names.indexOf(NAMES.get(i - 1)));
      destinations.add(names.indexOf(NAMES.get(i)));
    }
    for (int node = 0; node < names.size(); node++) {
      if (names.get(node).startsWith("friend of ")) {
        sources.add(names.indexOf(names.get(node).substring(10)));
        destinations.add(node);
      }
    }
    Graph graph =
        Graph.builder()
            .nodes("", names.size())
            .edges("", sources.build().toArray(), destinations.build().toArray())
            .build();
    ItemSet train = ItemSet.range(4).withColumn("labels", Tensor.of(0, 1, 0, 1));
    return Dataset.builder("people", graph)
        .nodeIds("", names)
        .task(
            TaskSpec.of("mood").classes(List.of("sad", "glad")), train, ItemSet.of(), ItemSet.of())
        .build();
  }

  private static float[] predictions(Model model, Dataset data, String... ids) {
    try (Lease lease = Lease.open()) {
      ItemSet nodes = ItemSet.of(Stream.of(ids).mapToInt(data.nodeIds()::nodeOf).toArray());
      float[] layerwise =
          model
              .infer(data.graph(), data.features(), nodes, Device.cpu(), lease)
              .get(FeatureKey.node(Model.OUTPUT))
              .asTensor()
              .orElseThrow()
              .toFloatArray();
      assertThat(
              predicted(
                  model,
                  Items.of(nodes).epoch(0).transform(model.loader(data.graph(), data.features()))))
          .isEqualTo(layerwise);
      return layerwise;
    }
  }

  private static float[] predicted(Model model, Flux<MiniBatch> pipeline) {
    try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
      return model.predict(batches.iterator().next()).values().iterator().next().toFloatArray();
    }
  }

  private Path trainedOnPeople() {
    try (Dataset data = people(NAMES);
        Model model =
            Model.builder(data.graph(), data.features(), Objective.of(data.task()))
                .layers(2)
                .hidden(8)
                .build()) {
      Trainer.of(model, Items.of(data.task().train()), model.loader(data.graph(), data.features()))
          .epochs(2)
          .fit();
      model.saveTo(folder.resolve("people.gfx"));
    }
    return folder.resolve("people.gfx");
  }

  @ParameterizedTest
  @MethodSource("io.graphflux.training.Exercise#all")
  void aFileAndACheckpointOpenToTheSameModelWhichTrainsOn(Exercise exercise) {
    try (Model model = exercise.builder().normalizeFeatures(true).build()) {
      exercise.trainer(model).epochs(2).checkpoints(folder.resolve("run"), 100).fit();
      model.saveTo(folder.resolve("model.gfx"));
      for (String name : List.of("run", "model.gfx")) {
        try (Model opened = Model.open(folder.resolve(name))) {
          assertThat(opened.weightsSha256()).isEqualTo(model.weightsSha256());
          assertThat(opened.objective()).isEqualTo(exercise.objective());
          assertThat(opened.inputs()).isEqualTo(model.inputs());
          assertThat(opened.itemTypes()).isEqualTo(exercise.items().types());
          assertThat(opened.sampling()).hasToString(model.sampling().toString());
          assertThat(predicted(opened, exercise.whole(opened)))
              .isEqualTo(predicted(model, exercise.whole(model)));

          exercise
              .trainer(opened)
              .epochs(1)
              .checkpoints(folder.resolve("after " + name), 100)
              .fit();
          assertThat(opened.weightsSha256()).isNotEqualTo(model.weightsSha256());
        }
      }
    }
  }

  @Test
  void embeddingsFollowTheirIdsIntoAGrownAndReorderedGraph() {
    try (Model model = Model.open(trainedOnPeople());
        Dataset same = people(NAMES);
        Dataset grown =
            people(List.of("friend of ann", "dee", "çem", "friend of dee", "ann", "bo\nb"))) {
      assertThat(model.classNames()).containsExactly("sad", "glad");
      assertThat(model.learnedIds("")).isEqualTo(NAMES);
      assertThat(model.unknownNodeCount(grown.graph())).isEqualTo(2);
      assertThat(predictions(model, grown, "ann", "çem", "dee"))
          .isEqualTo(predictions(model, same, "ann", "çem", "dee"));
      assertThat(predictions(model, grown, "friend of ann"))
          .isNotEqualTo(predictions(model, grown, "friend of dee"));
      assertThatThrownBy(
              Trainer.of(
                      model,
                      Items.of(grown.task().train()),
                      model.loader(grown.graph(), grown.features()))
                  ::fit)
          .hasMessageContaining("build a model on this graph");
    }
  }

  @Test
  void aDataSetOfOtherIdsIsRefused() {
    try (Model model = Model.open(trainedOnPeople());
        Dataset other = people(List.of("w", "x", "y", "ann"))) {
      assertThatThrownBy(() -> predictions(model, other, "ann"))
          .hasMessageContaining("only 1 of their ids");
    }
  }

  @Test
  void savingReplacesAModelAndNothingElse() throws IOException {
    Path notes = Files.writeString(folder.resolve("notes.txt"), "mine");
    try (Model model = Model.open(trainedOnPeople())) {
      model.saveTo(folder.resolve("people.gfx"));
      assertThatThrownBy(() -> model.saveTo(notes)).hasMessageContaining("choose another name");
      assertThatThrownBy(() -> Model.open(notes)).hasMessageContaining("name a saved model");
    }
    assertThat(notes).hasContent("mine");
  }

  /**
   * The file holds the names of the weights and of the description, so neither can change
   * unnoticed.
   */
  @Test
  void aStoredModelOpens() {
    try (Model model = Model.open(Path.of("src/test/resources/formats/model-v2.gfx"));
        Dataset data = people(NAMES)) {
      assertThat(model.classNames()).containsExactly("sad", "glad");
      assertThat(predictions(model, data, "dee")).containsExactly(0.19324131f, -0.35027078f);
    }
  }

  static Stream<Sampler> samplers() {
    return Stream.of(
        Sampler.uniform(),
        Sampler.labor().batchDependency(4).layerDependency().weightedBy("how often").frontierOnly(),
        Sampler.uniform().withReplacement().disjoint().sameInEveryBatch(),
        Sampler.uniform().temporal(Temporal.before("day,year").inclusive().window(7).mostRecent()),
        Sampler.labor().weightedBy("w").temporal(Temporal.before("timestamp")));
  }

  @ParameterizedTest
  @MethodSource("samplers")
  void everyBuiltInSamplerIsReadBack(Sampler sampler) {
    Fanouts fanouts =
        Fanouts.fromSeeds(3, -1)
            .with("a:b:c", Fanouts.fromSeeds(0, 7))
            .with("c:d:a", Fanouts.fromSeeds(1, 2));
    Sampling read =
        Sampling.of(List.of("sampleNeighbors(" + fanouts + ", " + sampler + ")"), 2, false);

    assertThat(read.sampler()).isEqualTo(sampler);
    assertThat(read.fanouts()).hasToString(fanouts.toString());
  }

  @Test
  void aModelOfSubgraphsPredictsOnSubgraphsWhateverTheBatch() {
    Exercise exercise = Exercise.classes();
    Stage<SeedBatch, SampledBatch> shadow =
        new Sampling(Sampling.Kind.SUBGRAPHS, Fanouts.fromSeeds(2), Sampler.uniform().disjoint())
            .stage(exercise.graph());
    try (Model model = exercise.builder().layers(4).build();
        Lease lease = Lease.open()) {
      Function<ItemSet, Tensor> infer =
          nodes ->
              model
                  .infer(exercise.graph(), exercise.features(), nodes, Device.cpu(), lease)
                  .get(FeatureKey.node(Model.OUTPUT))
                  .asTensor()
                  .orElseThrow();
      Trainer.of(
              model,
              exercise.shuffled(),
              shadow.then(Stages.fetchFeatures(exercise.features(), "feat")))
          .epochs(1)
          .fit();
      Items seven = Items.of(ItemSet.of(7)).seed(Hash.of(0, "predict"));

      assertThat(model.sampling().kind()).isEqualTo(Sampling.Kind.SUBGRAPHS);
      assertThat(infer.apply(ItemSet.of(3, 7)).slice(1, 1).toFloatArray())
          .isEqualTo(
              predicted(
                  model,
                  seven.epoch(0).transform(model.loader(exercise.graph(), exercise.features()))));
    }
  }

  @Test
  void aRuleOfTheUsersOwnIsNotGuessed() {
    Exercise exercise = Exercise.classes();
    Sampler first = Sampler.choosing("first", (_, _, _) -> new int[] {0});
    try (Model model = exercise.builder().build()) {
      Stage<SeedBatch, SampledBatch> sample =
          Stages.sampleNeighbors(exercise.graph(), Fanouts.fromSeeds(1, 1), first);
      Trainer.of(
              model,
              exercise.shuffled(),
              sample.then(Stages.fetchFeatures(exercise.features(), "feat")))
          .epochs(1)
          .fit();

      assertThatThrownBy(model::sampling)
          .hasMessageContainingAll("choosing first", "only your own code");
    }
  }
}
