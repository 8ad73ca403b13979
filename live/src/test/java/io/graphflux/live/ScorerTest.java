package io.graphflux.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.TaskSpec;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class ScorerTest {
  private static final List<Question> NODES =
      IntStream.range(0, 300).mapToObj(node -> Question.node("" + node % 200)).toList();

  private static Model trained(
      Dataset data,
      FeatureStore features,
      Objective objective,
      Stage<SeedBatch, SampledBatch> sampling,
      ItemSet items) {
    Model model = Model.builder(data.graph(), features, objective).layers(2).hidden(16).build();
    Pipelines.first(
        Items.of(items)
            .batches(32)
            .epoch(0)
            .transform(sampling)
            .transform(Stages.fetchFeatures(features, model.inputs())),
        model::step);
    return model;
  }

  private static Model classifier(Dataset data, FeatureStore features, Sampler sampler) {
    return trained(
        data,
        features,
        Objective.of(data.task()),
        Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(3, 3), sampler),
        data.task().train());
  }

  private static List<Float> scores(Answer answer) {
    assertThat(answer).isInstanceOf(Answer.Scored.class);
    return ((Answer.Scored) answer).scores();
  }

  @ParameterizedTest
  @ValueSource(strings = {"uniform", "labor", "frontier", "subgraph"})
  void anAnswerDoesNotDependOnTheOthersInItsBatch(String kind) {
    Sampler sampler =
        kind.equals("labor")
            ? Sampler.labor()
            : kind.equals("frontier") ? Sampler.uniform().frontierOnly() : Sampler.uniform();
    try (LeakCheck _ = LeakCheck.start();
        Dataset data = CommunityGraph.of(200).generate();
        LiveGraph live = LiveGraph.over(data)) {
      Stage<SeedBatch, SampledBatch> sampling =
          Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(3, 3), sampler);
      if (kind.equals("subgraph")) {
        sampling = sampling.then(Stages.inducedSubgraph(data.graph(), sampler));
      }
      try (Model model =
          trained(
              data, data.features(), Objective.of(data.task()), sampling, data.task().train())) {
        live.apply(Update.edge("1", "2"));
        Scorer scorer = new Scorer(live, model);
        List<Answer> alone = NODES.parallelStream().map(scorer::score).toList();
        assertThat(alone.stream().map(ScorerTest::scores).distinct()).hasSize(200);
        assertThat(scorer.score(NODES)).isEqualTo(alone);
        assertThat(Flux.fromIterable(NODES).transform(scorer).collectList().block())
            .isEqualTo(alone);
      }
    }
  }

  /** Closing an arena visits every thread. One that is left open lets no rows out. */
  @Test
  void aPredictionLeavesTheArenaOpenAndItsRowsThrowAllTheSame() {
    try (Dataset data = CommunityGraph.of(200).generate();
        Model model = classifier(data, data.features(), Sampler.uniform());
        LiveGraph live = LiveGraph.over(data)) {
      live.apply(Update.edge("1", "2"));
      MiniBatch batch =
          Pipelines.seeds(2)
              .transform(model.loader(live.graph(), live.features(), Fanouts.fromSeeds(3, 3)))
              .blockLast();
      Tensor rows = model.predict(batch).get("");
      MemorySegment.Scope arena =
          BriefAccess.call(() -> batch.nodeFeature("feat").segment().scope());
      batch.close();
      assertThat(arena.isAlive()).isTrue();
      assertThatThrownBy(rows::toFloatArray).hasMessageContaining("closed");
    }
  }

  @Test
  void aBadQuestionOrStoredRowFailsOnlyItsOwnRequest() {
    try (Dataset data = CommunityGraph.of(200).featureWidth(1).generate();
        Model model = classifier(data, data.features(), Sampler.uniform());
        Dataset other =
            Dataset.builder("nan", Graph.of(2, new int[0], new int[0]))
                .features(FeatureStore.of("feat", new float[][] {{Float.NaN}, {1}}))
                .build();
        LiveGraph live = LiveGraph.over(other)) {
      List<Question> questions =
          List.of(
              Question.node("0"),
              Question.node("x"),
              Question.link("0", "1"),
              Question.node("1").at(3),
              Question.node("1").ofType("user"),
              Question.node("1"));
      assertThat(new Scorer(live, model).score(questions))
          .map(answer -> answer instanceof Answer.Refused refused ? refused.reason() : "scored")
          .zipSatisfy(
              List.of("NaN", "id \"x\"", "scores nodes", "without times", "\"user\"", "scored"),
              (found, part) -> assertThat(found).contains(part));
    }
  }

  @Test
  void nodesThatCameAfterTrainingAreScoredAsOnTheSavedDataSet(@TempDir Path folder) {
    try (Dataset data = CommunityGraph.of(200).generate();
        Dataset bare =
            Dataset.builder("bare", data.graph())
                .task(TaskSpec.of("t").classes(8), data.task().train(), ItemSet.of(), ItemSet.of())
                .build();
        Model model = classifier(bare, FeatureStore.empty(), Sampler.uniform());
        LiveGraph live = LiveGraph.over(bare)) {
      Scorer scorer = new Scorer(live, model, Fanouts.fromSeeds(-1, -1));
      List<Float> before = scores(scorer.score(Question.node("5")));
      for (String id : List.of("dave", "erin")) {
        live.apply(Update.node(id));
        assertThat(scores(scorer.score(Question.node(id)))).hasSize(8);
        live.apply(Update.edge("5", id));
        live.apply(Update.edge(id, "5"));
      }
      live.saveTo(folder);
      List<Answer> answers = scorer.score(List.of(Question.node("5"), Question.node("erin")));
      assertThat(answers).allMatch(answer -> ((Answer.Scored) answer).version() == 6);
      assertThat(scores(answers.getFirst())).isNotEqualTo(before);
      try (Dataset saved = Dataset.open(folder);
          Lease lease = Lease.open()) {
        FeatureStore logits = model.infer(saved.graph(), saved.features(), Device.cpu(), lease);
        for (Answer answer : answers) {
          int node = saved.nodeIds().nodeOf(answer.question().ids().getFirst());
          float[] expected =
              model
                  .objective()
                  .scores(logits.read(FeatureKey.node(Model.OUTPUT), node).toFloatArray());
          for (int i = 0; i < expected.length; i++) {
            assertThat(scores(answer).get(i)).isCloseTo(expected[i], within(1e-6f));
          }
        }
      }
    }
  }

  @Test
  void aTimedLinkSeesOnlyItsPastAndByDefaultAllSoFar() {
    Graph graph =
        Graph.builder()
            .nodes("", 4)
            .edges("", new int[] {0, 1}, new int[] {1, 2})
            .edgeAttribute("", "timestamp", Tensor.ofLongs(1, 2))
            .build();
    FeatureStore features =
        FeatureStore.of("feat", new float[][] {{1, 0}, {0, 1}, {1, 1}, {-1, 2}});
    ItemSet links =
        Pipelines.links("", 0, 2, 1, 3)
            .withColumn("timestamp", Tensor.ofLongs(3, 3))
            .withColumn("labels", Tensor.ofFloats(1, 0));
    try (Dataset data = Dataset.builder("timed", graph).features(features).build();
        Model model =
            trained(
                data,
                features,
                new Objective.Links(),
                Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(3, 3)),
                links);
        LiveGraph live = LiveGraph.builder(data).serving(model).build()) {
      Scorer scorer = new Scorer(live, model);
      Question link = Question.link("0", "2");
      List<Float> before = scores(scorer.score(link));
      assertThat(before).singleElement().matches(score -> score > 0 && score < 1);
      live.apply(Update.edge("3", "2").with("timestamp", 7));
      assertThat(scores(scorer.score(link.at(7)))).isEqualTo(before);
      assertThat(scores(scorer.score(link)))
          .isEqualTo(scores(scorer.score(link.at(8))))
          .isNotEqualTo(before);
      live.apply(Update.edge("3", "2").with("timestamp", 1_700_000_000));
      live.apply(Update.expiry(8));
      assertThat(scorer.score(List.of(link.at(1_700_000_000_000L), link.at(7))))
          .map(answer -> ((Answer.Refused) answer).reason())
          .zipSatisfy(
              List.of("same unit", "have expired"),
              (found, part) -> assertThat(found).contains(part));
    }
  }
}
