package io.graphflux.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.Block;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SingleGraph;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.Snapshot;
import io.graphflux.training.Architecture;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class SameAsStaticTest {
  private static final Temporal PAST = Temporal.before("timestamp");
  private static final List<Sampler> SAMPLERS =
      List.of(
          Sampler.uniform(),
          Sampler.uniform().frontierOnly(),
          Sampler.uniform().withReplacement().disjoint(),
          Sampler.uniform().frontierOnly().disjoint(),
          Sampler.labor(),
          Sampler.labor().weightedBy("weight"),
          Sampler.uniform().frontierOnly().weightedBy("weight"),
          Sampler.uniform().temporal(PAST),
          Sampler.uniform().temporal(PAST.mostRecent()));

  private record Seen(long version, int sampler, List<Object> contents) {}

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void everyBatchBesideAWriterEqualsThatOfTheGraphRebuiltAtItsVersion(long seed) {
    Ledger writer = new Ledger(seed);
    List<Seen> seen = new CopyOnWriteArrayList<>();
    try (LeakCheck _ = LeakCheck.start();
        Dataset data = writer.build();
        LiveGraph live = LiveGraph.builder(data).unmergedBytes(200_000).build()) {
      Semaphore allowed = new Semaphore(0);
      AtomicInteger turn = new AtomicInteger();
      Runnable reader =
          () -> {
            for (int own = turn.getAndIncrement(); own < 64; own = turn.getAndIncrement()) {
              int sampler = own % SAMPLERS.size();
              Flux<MiniBatch> batches =
                  pipeline(live.graph(), live.features(), sampler, () -> allowed.release(40));
              seen.add(
                  Pipelines.first(
                      batches,
                      batch ->
                          new Seen(
                              live.positionOf(batch).updates(),
                              sampler,
                              contents(batch, (_, id) -> id))));
            }
          };
      List<CompletableFuture<Void>> readers =
          Stream.generate(
                  () ->
                      CompletableFuture.runAsync(reader, work -> new Thread(work).start())
                          .whenComplete((_, _) -> allowed.release(1280)))
              .limit(3)
              .toList();
      for (int i = 0; i < 2560; i++) {
        allowed.acquireUninterruptibly();
        live.apply(writer.next());
      }
      readers.forEach(CompletableFuture::join);
    }
    assertThat(seen.stream().map(Seen::version).distinct()).hasSizeGreaterThan(5);
    Ledger replay = new Ledger(seed);
    for (Seen one : seen.stream().sorted(Comparator.comparingLong(Seen::version)).toList()) {
      while (replay.version < one.version) {
        replay.next();
      }
      assertThat(one.contents)
          .as("%s at %d", SAMPLERS.get(one.sampler), one.version)
          .isEqualTo(rebuilt(replay, one.sampler));
    }
  }

  @Test
  void aBatchKeepsItsVersionThroughUpdatesMergesAndClosing() {
    Ledger ledger = new Ledger(4);
    for (int sampler = 0; sampler < SAMPLERS.size(); sampler++) {
      try (LeakCheck _ = LeakCheck.start();
          Dataset data = new Ledger(4).build()) {
        LiveGraph live = LiveGraph.over(data);
        Ledger own = new Ledger(4);
        Runnable change = () -> Stream.generate(own::next).limit(300).forEach(live::apply);
        change.run();
        live.merge();
        Stream.generate(own::next).limit(20).forEach(live::apply);
        while (ledger.version < own.version) {
          ledger.next();
        }
        Runnable between =
            () -> {
              change.run();
              live.merge();
              live.close();
            };
        List<Object> found =
            Pipelines.first(
                pipeline(live.graph(), live.features(), sampler, between),
                batch -> contents(batch, (_, id) -> id));
        assertThat(found).isEqualTo(rebuilt(ledger, sampler));
        assertThatThrownBy(() -> live.graph().inEdges("user:knows:user", 0))
            .hasMessageContaining("closed");
      }
    }
  }

  @Test
  void seedLinksAreExcludedFromChangedRows() {
    Ledger ledger = new Ledger(6);
    try (Dataset data = ledger.build();
        LiveGraph live = LiveGraph.over(data)) {
      Stream.generate(ledger::next).limit(600).forEach(live::apply);
      Function<Graph, List<String>> edges =
          graph ->
              Pipelines.first(
                  Items.of(
                          Pipelines.links("user:knows:user", 0, 1, 2, 0, 3, 3, 1, 4)
                              .ignoringTimes())
                      .epoch(0)
                      .transform(Stages.excludeSeedEdges(graph, ReverseEdges.sameType()))
                      .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(-1, 4))),
                  batch -> Pipelines.edges(batch.blocks().getFirst(), "user:knows:user"));
      try (Dataset rebuilt = ledger.build()) {
        assertThat(edges.apply(live.graph()))
            .isEqualTo(edges.apply(rebuilt.graph()))
            .doesNotContain("0>1", "1>0");
      }
    }
  }

  @Test
  void whatIsSavedAndReplayedIsTheRebuiltDataSet(@TempDir Path folder) throws IOException {
    Ledger ledger = new Ledger(5);
    Path state = folder.resolve("state");
    for (int round = 0; round < 3; round++) {
      try (Dataset data = round == 0 ? ledger.build() : Dataset.open(state);
          LiveGraph live = LiveGraph.builder(data).unmergedBytes(100_000).build()) {
        assertThat(live.position().offsets().getOrDefault("a: log", 1L))
            .isEqualTo(ledger.version + 1);
        for (int i = 0; i < 600; i++) {
          live.apply(ledger.next().at("a: log", ledger.version));
          if (i % 300 == 299) {
            assertThat(live.saveTo(state).updates()).isEqualTo(ledger.version);
          }
        }
      }
    }
    try (Dataset saved = Dataset.open(state);
        Dataset rebuilt = ledger.build()) {
      saved.writeTo(folder.resolve("copy"));
      rebuilt.writeTo(folder.resolve("rebuilt"));
      try (Dataset copy = Dataset.open(folder.resolve("copy"));
          Dataset expected = Dataset.open(folder.resolve("rebuilt"))) {
        assertThat(copy.position()).isEqualTo(saved.position());
        assertThat(copy.files()).hasSameSizeAs(expected.files());
        for (Path file : expected.files()) {
          assertThat(folder.resolve("copy").resolve(file.getFileName()))
              .hasSameBinaryContentAs(file);
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource(Architecture.class)
  void modelsPredictAndInferTheSameBits(Architecture architecture) {
    try (Dataset data = CommunityGraph.of(300).featureWidth(2).generate();
        LiveGraph live = LiveGraph.over(data);
        Model model =
            Model.builder(data.graph(), data.features(), Objective.of(data.task()))
                .architecture(architecture)
                .layers(2)
                .hidden(8)
                .build();
        Lease lease = Lease.open()) {
      live.apply(Update.node("300").with("feat", 1f, 2f));
      IntStream.range(0, 40)
          .forEach(node -> live.apply(Update.edge("" + (300 - node), "" + (node * 15 % 301))));
      live.apply(Update.edge("7", "300"));
      Graph whole =
          lease
              .once("whole", Dataset.class, () -> Dataset.builder("whole", live.graph()).build())
              .graph();
      Function<Graph, List<Snapshot>> outputs =
          graph ->
              List.of(
                  Pipelines.first(
                      Pipelines.seeds(0, 15, 300, 8)
                          .transform(model.loader(graph, live.features(), Fanouts.fromSeeds(3, 3))),
                      batch -> Snapshot.of(model.predict(batch).get(""))),
                  Snapshot.of(
                      model
                          .infer(graph, live.features(), Device.cpu(), lease)
                          .read(FeatureKey.node(Model.OUTPUT), 0, 15, 300)));
      assertThat(outputs.apply(live.graph())).isEqualTo(outputs.apply(whole));
    }
  }

  private static List<Object> rebuilt(Ledger ledger, int sampler) {
    try (Dataset data = ledger.build()) {
      Map<String, long[]> ids =
          Ledger.EDGE_TYPES.stream().collect(Collectors.toMap(type -> type, ledger::liveIds));
      return Pipelines.first(
          pipeline(data.graph(), data.features(), sampler, () -> {}),
          batch -> contents(batch, (type, id) -> ids.get(type)[id.intValue()]));
    }
  }

  private static Flux<MiniBatch> pipeline(
      Graph graph, FeatureStore features, int sampler, Runnable between) {
    Sampler own = SAMPLERS.get(sampler);
    // Weights have their rows copied, and the layers before and after them are read in place.
    Sampler plain = new Sampler(own.sharing(), own.replace(), null, own.reach(), own.time(), null);
    ItemSet items =
        ItemSet.builder()
            .add(
                "user",
                Map.of(
                    "seeds",
                    Tensor.of(0, 3, 11, 29),
                    "timestamp",
                    Tensor.ofLongs(500, 1200, 1800, 9000)))
            .build()
            .withTimes(own.time());
    return Items.of(items)
        .epoch(0)
        .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(3), plain))
        .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(2), own))
        .doOnNext(_ -> between.run())
        .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(2), plain))
        .transform(Stages.fetchFeatures(features, Ledger.KEYS));
  }

  private static List<Object> contents(MiniBatch batch, BiFunction<String, Long, Long> liveId) {
    List<Object> all = new ArrayList<>();
    Ledger.NODE_TYPES.forEach(type -> all.add(Snapshot.of(batch.nodeFeature(type, "feat"))));
    for (String type : Ledger.EDGE_TYPES) {
      all.add(Pipelines.ints(batch.toSingleGraph(SingleGraph.Repeats.DROP).edgeIndex(type)));
      for (int layer = 0; layer < batch.blocks().size(); layer++) {
        Block block = batch.blocks().get(layer);
        all.add(Pipelines.edges(block, type));
        all.add(
            LongStream.of(block.edges(type).edgeIds().toLongArray())
                .mapToObj(id -> liveId.apply(type, id))
                .toList());
        all.add(Snapshot.of(batch.edgeFeature(layer, type, "feat")));
      }
    }
    return all;
  }
}
