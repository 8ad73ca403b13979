package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.HandMade;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.fixtures.SharedData;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Lazy;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.items.Visibility;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.sampling.Walks;
import io.graphflux.testing.TinyGraphs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** What the stages let a task's items see, when the pipeline says nothing about it. */
class VisibilityTest {
  private static final String BUYS = "user:buys:item";
  private static final String SOLD = "item:sold_to:user";
  private static final int[] ZERO = {0};

  @TempDir Path folder;

  private static List<String> edges(Flux<SeedBatch> seeds, Graph graph, String type) {
    return Pipelines.first(
        seeds.transform(Stages.inSubgraph(graph)),
        batch -> Pipelines.edges(batch.blocks().getFirst(), type));
  }

  private static List<String> edges(ItemSet items, Graph graph, String type) {
    return edges(Items.of(items).epoch(0), graph, type);
  }

  /** The destinations of a batch's negatives. */
  private static List<Integer> negatives(ItemSet links, Graph graph, Negatives negatives) {
    return Pipelines.first(
        Items.of(links).epoch(0).transform(Stages.sampleNegatives(graph, negatives)),
        batch ->
            IntStream.range(0, batch.seedCount())
                .filter(row -> batch.labels().getFloat(row, 0) == 0)
                .mapToObj(row -> (int) batch.seeds().getLong(row, 1))
                .toList());
  }

  private static ItemSet at(long time, ItemSet item) {
    return item.withColumn("timestamp", Tensor.ofLongs(time));
  }

  @Test
  void seedTimesAreObeyedUnlessIgnored() {
    Graph graph =
        Graph.builder()
            .nodes("", 3)
            .edges("", new int[] {1, 2}, new int[2])
            .edgeAttribute("", "time", Tensor.of(1, 9))
            .build();
    ItemSet seed = at(5, ItemSet.of(0));

    assertThat(edges(seed, graph, "")).containsExactly("1>0");
    assertThat(edges(seed.withTimes(Temporal.before("time").window(2)), graph, "")).isEmpty();
    assertThat(edges(seed.ignoringTimes(), graph, "")).containsExactly("1>0", "2>0");
    assertThatThrownBy(() -> edges(seed, TinyGraphs.star(), ""))
        .hasMessageContaining("ignoringTimes");
    assertThatThrownBy(
            Items.of(seed).epoch(0).transform(Stages.randomWalks(graph, Walks.of(2)))::blockLast)
        .hasMessageContaining("later edges");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nodesGetTheirTimesOnlyIfTheyAreSplitByThem(boolean byTime) {
    // The times are listed as a feature, as the importer does when some type has none.
    HandMade nodes = new HandMade().nodes("", 3).edge("", 2, 1).edge("", 0, 1);
    IntStream.range(0, 3)
        .forEach(
            node ->
                nodes
                    .feature("", "timestamp", node)
                    .item(node == (byTime ? 2 : 0) ? HandMade.TEST : HandMade.TRAIN, "", node));
    try (Dataset data = Dataset.open(nodes.writeTo(folder))) {
      assertThat(edges(data.task().train(), data.graph(), ""))
          .isEqualTo(byTime ? List.of("0>1") : List.of("0>1", "2>1"));
      assertThat(edges(ItemSet.of(1), data.graph(), "")).hasSize(byTime ? 1 : 2);
    }
  }

  @Test
  void reversesWithoutTimesHaveThoseOfTheirLinks() {
    Graph graph =
        Graph.builder()
            .nodes("user", 1)
            .nodes("item", 2)
            .edges(BUYS, new int[3], new int[] {0, 0, 1})
            .edgeAttribute(BUYS, "timestamp", Tensor.of(7, 3, 5))
            .edges(SOLD, new int[] {1, 0, 0}, new int[3])
            .build();

    assertThat(edges(at(5, Pipelines.links(BUYS, 0, 1)), graph, SOLD)).containsExactly("0>0");
  }

  @Test
  void aSeedLinkIsHiddenWhereOnlyNodesHaveTimes() {
    Graph graph =
        Graph.builder()
            .nodes("", 3)
            .edges("", new int[] {0, 1, 2}, new int[] {1, 0, 1})
            .nodeAttribute("", "timestamp", Tensor.of(1, 1, 1))
            .build();

    assertThat(edges(at(5, Pipelines.links("", 0, 1)), graph, "")).containsExactly("2>1");
  }

  @Test
  void negativesMustKnowTheTimeThatTheSamplerUses() {
    Graph graph =
        Graph.builder()
            .nodes("", 9)
            .edges("", ZERO, new int[] {1})
            .edgeAttribute("", "day", Tensor.of(1))
            .build();
    ItemSet link = Pipelines.links("", 0, 1).withColumn("day", Tensor.of(2));
    Stage<SeedBatch, SampledBatch> stages =
        Stages.sampleNegatives(graph, Negatives.uniform(1))
            .then(
                Stages.sampleNeighbors(
                    graph,
                    Fanouts.fromSeeds(1),
                    Sampler.uniform().temporal(Temporal.before("day"))));

    assertThatThrownBy(Items.of(link).epoch(0).transform(stages)::blockLast)
        .hasMessageContaining("ItemSet.withTimes");
    assertThat(negatives(link.withTimes(Temporal.before("day")), graph, Negatives.uniform(50)))
        .containsOnly(0, 1);
  }

  /**
   * {@code backward} are types from items to users: with a {@code +}, their edge mirrors the link.
   */
  @ParameterizedTest
  @CsvSource({
    "liked_by, 0",
    "sold_to+ shown_to, 0 1",
    "rev_buys shown_to, 0 1",
    "rev_views+ buys_inv, 1 0"
  })
  void theReverseTypeIsFoundByItsEndsItsNameOrItsEdges(String backward, String visible) {
    Graph.Builder builder =
        Graph.builder()
            .nodes("user", 3)
            .nodes("item", 1)
            .edges(BUYS, new int[] {1}, ZERO)
            .edges("user:views:item", ZERO, ZERO);
    List<String> types = new ArrayList<>();
    for (String name : backward.split(" ", -1)) {
      types.add("item:" + name.replace("+", "") + ":user");
      builder.edges(
          types.getLast(),
          new int[3],
          name.endsWith("+") ? new int[] {0, 1, 1} : new int[] {0, 2, 2});
    }
    Graph graph = builder.build();
    Flux<SeedBatch> seeds =
        Items.of(Pipelines.links(BUYS, 0, 0))
            .epoch(0)
            .transform(Stages.excludeSeedEdges(graph, ReverseEdges.sameType()));

    assertThat(types.stream().map(type -> Integer.toString(edges(seeds, graph, type).size())))
        .containsExactly(visible.split(" ", -1));
  }

  @Test
  void heldOutLinksAreHiddenAndTheOtherEdgesKeepTheirIds() {
    HandMade links =
        new HandMade().nodes("", 4).edge("", 1, 0).edge("", 2, 0).edge("", 3, 0).edge("", 1, 0);
    links
        .item(HandMade.TRAIN, "", 3, 0)
        .item(HandMade.VALIDATION, "", 0, 2)
        .item(HandMade.TEST, "", 1, 0);
    try (Dataset data = Dataset.open(links.writeTo(folder))) {
      ItemSet train = data.task().train();
      FeatureStore store =
          FeatureStore.empty().with(FeatureKey.edge("id"), Feature.of(Tensor.of(0, 1, 2, 3)));
      Flux<MiniBatch> batches =
          Items.of(train)
              .epoch(0)
              .transform(Stages.inSubgraph(data.graph()))
              .transform(Stages.fetchEdgeFeatures(store, "id"));

      assertThat(Pipelines.firstList(batches, batch -> Pipelines.ints(batch.edgeFeature(0, "id"))))
          .containsExactly(2);
      assertThat(train.visibility().graph(data.graph()).edgeCount()).isEqualTo(1);
      assertThat(edges(Pipelines.links("", 3, 0), data.graph(), "")).containsExactly("3>0");
      assertThat(edges(ItemSet.of(0).with(train.visibility()), data.graph(), ""))
          .containsExactly("3>0");
      assertThat(edges(ItemSet.of(0), data.graph(), "")).containsExactly("3>0");
      assertThat(edges(ItemSet.of(0).with(Visibility.all()), data.graph(), "")).hasSize(4);
      assertThat(ItemSet.of(0).visibility().graph(data.graph()).inEdges(0).count()).isEqualTo(1);
    }
  }

  @Test
  void hidingCopiesTheEdgeIdsOnlyWhenTheyAreRead() {
    HandMade links = new HandMade().nodes("", 3).edge("", 1, 0).edge("", 2, 0);
    links.item(HandMade.TRAIN, "", 2, 0).item(HandMade.TEST, "", 1, 0);
    try (Dataset data = Dataset.open(links.writeTo(folder))) {
      Graph visible = data.task().train().visibility().graph(data.graph());
      Adjacency edges = CscGraph.of(visible).adjacency("");

      assertThat(edges.ids()).isInstanceOf(Lazy.class).extracting("value").isNull();
      assertThat(edges.edgeIds().toIntArray()).containsExactly(1);
    }
  }

  @Test
  void heldOutEdgesAreHiddenWhateverTheirLabel() {
    HandMade links = new HandMade().nodes("", 4);
    for (int source = 1; source < 4; source++) {
      int set = source == 3 ? HandMade.TRAIN : HandMade.TEST;
      links.edge("", source, 0).item(set, "", source, 0).column(set, "", "labels", source % 2);
    }
    try (Dataset data = Dataset.open(links.writeTo(folder))) {
      assertThat(edges(data.task().test(), data.graph(), "")).containsExactly("3>0");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEarlierLinkIsANegativeOnlyWhereLinksRecur(boolean recur) {
    HandMade links = new HandMade().nodes("user", 1).nodes("item", 5);
    IntStream.range(0, 5).forEach(_ -> links.nodeTime("item", 0));
    // An item and a time; the last two are tested.
    int[][] events = {{recur ? 1 : 0, 1}, {1, 2}, {2, 3}, {3, 3}};
    for (int[] event : events) {
      int set = event[1] == 3 ? HandMade.TEST : HandMade.TRAIN;
      links.item(set, BUYS, 0, event[0]).column(set, BUYS, "timestamp", event[1]);
      links.edge(BUYS, 0, event[0], event[1]);
    }
    try (Dataset data = Dataset.open(links.writeTo(folder))) {
      assertThat(Set.copyOf(negatives(data.task().test(), data.graph(), Negatives.uniform(9))))
          .isEqualTo(recur ? Set.of(0, 1, 4) : Set.of(4));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void onlyHeldOutNegativesAvoidHeldOutLinks(boolean timed) {
    HandMade links = new HandMade().nodes("user", 1).nodes("item", 5);
    IntStream.range(0, 5).forEach(_ -> links.nodeTime("item", 0));
    for (int set = 0; set < 3; set++) {
      links.item(set, BUYS, 0, set).edge(BUYS, 0, set, set);
      if (timed) {
        links.column(set, BUYS, "timestamp", set);
      }
    }
    try (Dataset data = Dataset.open(links.writeTo(folder))) {
      Negatives many = Negatives.uniform(80);

      assertThat(negatives(data.task().test(), data.graph(), many)).containsExactlyInAnyOrder(3, 4);
      assertThat(negatives(data.task().train(), data.graph(), many.trueOnly()))
          .hasSize(80)
          .containsOnly(1, 2, 3, 4);
      assertThat(negatives(Pipelines.links(BUYS, 0, 0), data.graph(), many.trueOnly()))
          .hasSize(80)
          .containsOnly(3, 4);
    }
  }

  @Test
  void anItemAtAnotherTimeIsNoOverlap() {
    HandMade nodes = new HandMade().nodes("", 2).edge("", 0, 1, 0);
    for (int[] item : new int[][] {{HandMade.TRAIN, 1}, {HandMade.TRAIN, 2}, {HandMade.TEST, 2}}) {
      nodes.item(item[0], "", 1).column(item[0], "", "timestamp", item[1]);
    }
    try (Dataset data = Dataset.open(nodes.writeTo(folder))) {
      assertThat(data.task().train().column("timestamp").toIntArray()).containsExactly(1);
      assertThat(data.warnings()).singleElement().asString().contains("1 of 2 training nodes");
    }
  }

  @Test
  void noEdgeOfARealTasksBatchesIsHeldOut() {
    try (Dataset data = Dataset.open(SharedData.unpack("amazon-gatne"))) {
      ItemSet test = data.task().test();
      Flux<SeedBatch> all = Items.of(data.task().train()).batches(200_000).epoch(0);
      for (String type : test.types()) {
        Set<String> seen = Set.copyOf(edges(all, data.graph(), type));
        Tensor pairs = test.column(type, "seeds");
        assertThat(seen).hasSizeGreaterThan(90_000);
        assertThat(
                LongStream.range(0, pairs.rows())
                    .filter(row -> test.column(type, "labels").getFloat(row, 0) == 1)
                    .mapToObj(row -> pairs.getLong(row, 0) + ">" + pairs.getLong(row, 1)))
            .noneMatch(seen::contains);
      }
    }
  }
}
