package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.CopiedStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.testing.Snapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuilderTest {
  private static final String BUYS = "user:buys:item";
  private static final ItemSet NONE = ItemSet.of();
  private static final Graph PATH = Graph.of(3, new int[] {0, 1}, new int[] {1, 2});

  @TempDir Path folder;

  private static ItemSet labelled(int[] nodes, long... labels) {
    return ItemSet.of(nodes).withColumn("labels", Tensor.ofLongs(labels));
  }

  private static DatasetBuilder path(TaskSpec spec, ItemSet train) {
    return Dataset.builder("path", PATH).task(spec, train, NONE, NONE);
  }

  private static List<Snapshot> batches(Dataset data, ItemSet set) {
    return Items.of(set)
        .shuffle(3)
        .batches(4)
        .epoch(1)
        .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(2, 2)))
        .transform(Stages.fetchFeatures(data.features(), "feat"))
        .map(
            batch -> {
              try (batch) {
                return Snapshot.of(batch);
              }
            })
        .collectList()
        .block();
  }

  @Test
  void theManualsDataSetHasItsTaskAndIds() {
    Graph graph = Graph.of(3, new int[] {0, 1}, new int[] {1, 2});
    Feature rows = Feature.of(Tensor.ofFloats(0.5f, 1.5f, 2.5f));
    try (Dataset data =
        Dataset.builder("shop", graph)
            .features(FeatureStore.empty().with(FeatureKey.node("feat"), rows))
            .nodeIds("", List.of("ann", "bo", "cy"))
            .task(
                TaskSpec.of("churn").classes(List.of("stays", "leaves")),
                ItemSet.of(0, 1).withColumn("labels", Tensor.of(1, 0)),
                ItemSet.of(),
                ItemSet.of(2).withColumn("labels", Tensor.of(1)))
            .build()) {
      data.writeTo(folder);
    }
    try (Dataset data = Dataset.open(folder)) {
      assertThat(data.name()).isEqualTo("shop");
      assertThat(data.nodeIds().nodeOf("cy")).isEqualTo(2);
      assertThat(data.task().classNames()).containsExactly("stays", "leaves");
      assertThat(data.task().train().column("labels").toIntArray()).containsExactly(1, 0);
      assertThat(data.task().validation().size()).isZero();
    }
  }

  @Test
  void itGivesTheBatchesAndWarningsOfTheSameDataSavedAndOpened() {
    Random random = new Random(1);
    int[] users = random.ints(200, 0, 20).toArray();
    int[] items = random.ints(200, 0, 10).toArray();
    Tensor times = Tensor.ofLongs(random.longs(200, 0, 100).toArray());
    // Neither kind of type is in the order of its names.
    Graph graph =
        Graph.builder()
            .nodes("user", 20)
            .nodes("item", 10)
            .edges(BUYS, users, items)
            .edges("item:rev_buys:user", items, users)
            .edgeAttribute(BUYS, "timestamp", times)
            .edgeAttribute("item:rev_buys:user", "timestamp", times)
            .build();
    FeatureStore features =
        FeatureStore.empty()
            .with(FeatureKey.node("user", "feat"), Feature.of(Tensor.of(random.ints(20).toArray())))
            .with(
                FeatureKey.node("item", "feat"), Feature.of(Tensor.of(random.ints(10).toArray())));
    List<ItemSet> links = new ArrayList<>();
    List<ItemSet> nodes = new ArrayList<>();
    for (int from = 0; from < 15; from += 5) {
      long[] ends =
          IntStream.range(from, from + 6)
              .flatMap(e -> IntStream.of(users[e], items[e]))
              .asLongStream()
              .toArray();
      links.add(
          ItemSet.builder().add(BUYS, Map.of("seeds", Tensor.ofLongs(ends).reshape(6, 2))).build());
      nodes.add(
          ItemSet.builder()
              .add("user", Map.of("seeds", Tensor.of(IntStream.range(from, from + 6).toArray())))
              .build()
              .withColumn("labels", Tensor.ofFloats(0, 1, 2, 0, 1, 2))
              .withColumn("timestamp", times.slice(from, 6)));
    }
    try (Dataset built =
        Dataset.builder("shop", graph)
            .features(features)
            .nodeIds("item", 90, 80, 70, 60, 50, 40, 30, 20, 10, -5)
            .task(TaskSpec.of("links").metric("mrr"), links.get(0), links.get(1), links.get(2))
            .task(TaskSpec.of("nodes"), nodes.get(0), nodes.get(1), nodes.get(2))
            .build()) {
      built.writeTo(folder);
      try (Dataset opened = Dataset.open(folder)) {
        assertThat(built.warnings())
            .isEqualTo(opened.warnings())
            .anyMatch(text -> text.contains("later set"));
        assertThat(built.task("nodes").classCount()).isEqualTo(3);
        assertThat(opened.task("links").metric()).contains("mrr");
        assertThat(built.nodeIds("item").idOf(9))
            .isEqualTo(opened.nodeIds("item").idOf(9))
            .isEqualTo(-5L);
        for (String name : List.of("links", "nodes")) {
          Task own = built.task(name);
          assertThat(batches(built, own.train()))
              .isNotEmpty()
              .isEqualTo(batches(opened, opened.task(name).train()));
          assertThat(batches(built, own.test()))
              .isNotEmpty()
              .isEqualTo(batches(opened, opened.task(name).test()));
        }
        ItemSet timed = built.task("nodes").test();
        assertThat(batches(built, timed)).isNotEqualTo(batches(built, timed.ignoringTimes()));
      }
    }
  }

  @Test
  void heldOutLinksAreHiddenFromItsTaskAlone() {
    ItemSet first =
        ItemSet.builder().add("", Map.of("seeds", Tensor.of(0, 1).reshape(1, 2))).build();
    ItemSet second = first.withColumn("seeds", Tensor.of(1, 2).reshape(1, 2));
    try (Dataset one =
            Dataset.builder("a", PATH).task(TaskSpec.of("t"), first, NONE, second).build();
        Dataset other =
            Dataset.builder("b", PATH).task(TaskSpec.of("t"), second, NONE, first).build()) {
      assertThat(Folders.edges(one.task().train().visibility().graph(one.graph()), ""))
          .containsExactly("0:0>1");
      assertThat(Folders.edges(other.task().train().visibility().graph(other.graph()), ""))
          .containsExactly("1:1>2");
      Graph view = one.task().train().visibility().graph(one.graph());
      assertThatThrownBy(Dataset.builder("view", view)::build).hasMessageContaining("hides edges");
    }
    assertThat(PATH.inEdges(2).count()).isEqualTo(1);
  }

  @Test
  void aGraphOnAStoreIsSavedAsAnOrdinaryOne() {
    try (Dataset data = Dataset.builder("copy", Graph.of(new CopiedStore(PATH))).build()) {
      data.writeTo(folder);
    }
    assertThat(Folders.edges(folder)).containsExactly("0:0>1", "1:1>2");
  }

  @Test
  void setsAreCopiedAndFreedWithTheDataSet() {
    ItemSet given = ItemSet.of(2);
    ItemSet own;
    try (Dataset data = path(TaskSpec.of("t"), given).build()) {
      given.column("seeds").setLong(0, 0, 99);
      own = data.task().train();
      assertThat(own.column("seeds").toIntArray()).containsExactly(2);
    }
    assertThatThrownBy(() -> own.column("seeds").toIntArray())
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void faultsAreRefusedByName() {
    TaskSpec two = TaskSpec.of("t").classes(2);
    assertThatThrownBy(path(two, labelled(new int[] {0, 3}, 0, 1))::build)
        .hasMessageContainingAll("train_set of the task \"t\"", "seeds", "row 1", "id 3", "0..2");
    assertThatThrownBy(path(two, labelled(new int[] {0, 1}, 0, 2))::build)
        .hasMessageContainingAll("labels", "row 1", "label 2", "0..1");
    assertThatThrownBy(() -> path(two, NONE.ignoringTimes())).hasMessageContaining("time bound");
    assertThatThrownBy(() -> path(two, NONE).task(two, NONE, NONE, NONE))
        .hasMessageContaining("twice");
    assertThatThrownBy(path(two, NONE).nodeIds("", 1, 2)::build)
        .hasMessageContainingAll("2 ", "3 nodes");
    assertThatThrownBy(path(two, NONE).nodeIds("", List.of("a", "b", "a"))::build)
        .hasMessageContainingAll("0 and 2", "\"a\"");
    FeatureStore cut = FeatureStore.empty().with(FeatureKey.node("x"), Feature.of(Tensor.of(1)));
    assertThatThrownBy(path(two, NONE).features(cut)::build)
        .hasMessageContainingAll("1 rows", "3 nodes");
    assertThatThrownBy(() -> Dataset.builder("none", Graph.builder().nodes("", 1).build()))
        .hasMessageContaining("no edge type");
  }

  private static ItemSet graphs(int... ranges) {
    return labelled(new int[] {7, 8}, 1, 0).withColumn("nodes", Tensor.of(ranges).reshape(2, 2));
  }

  @Test
  void theNumbersOfGraphsAreNeverTakenForNodes() throws Exception {
    try (Dataset data = path(TaskSpec.ofGraphs("toxic"), graphs(0, 3, 3, 3)).build()) {
      data.writeTo(folder);
    }
    try (Dataset data = Dataset.open(folder)) {
      ItemSet train = data.task().train();
      assertThat(data.task().isGraphLevel()).isTrue();
      assertThat(data.warnings()).isEmpty();
      assertThat(train.column("seeds").toIntArray()).containsExactly(7, 8);
      assertThat(train.column("nodes").toIntArray()).containsExactly(0, 3, 3, 3);
      for (ItemSet set : List.of(train, train.ignoringTimes())) {
        assertThatThrownBy(
                () ->
                    Items.of(set)
                        .batches(2)
                        .epoch(0)
                        .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(1)))
                        .blockLast())
            .hasMessageContaining("whole graphs");
      }
    }
    String yaml = Files.readString(folder.resolve("metadata.yaml"));
    assertThat(yaml).doesNotContain("\ntasks:");
    Folders.assertRefused(
        Folders.metadata(folder, yaml.replace("version: 1", "version: 2")),
        "graph_tasks has version 2, and this release reads version 1");
  }

  @Test
  void theFirstVersionOfTasksAboutGraphsOpens() {
    Path kept = Path.of("src/test/resources/formats/graph-tasks-v1");
    try (Dataset data = Dataset.open(kept, DatasetOptions.defaults().cacheFolder(folder))) {
      ItemSet train = data.task("graph_classification").train();
      assertThat(data.task().isGraphLevel()).isTrue();
      assertThat(train.column("seeds").toIntArray()).containsExactly(0, 1);
      assertThat(train.column("nodes").toIntArray()).containsExactly(0, 2, 2, 3);
      assertThat(train.column("labels").toIntArray()).containsExactly(1, 0);
    }
  }

  @Test
  void theFirstVersionOfAStreamPositionOpensAndALaterOneIsRefused() throws Exception {
    Path kept = Path.of("src/test/resources/formats/stream-v1");
    try (Dataset data = Dataset.open(kept, DatasetOptions.defaults().cacheFolder(folder))) {
      assertThat(data.position()).contains(new StreamPosition(2, Map.of("payments-0", 8L), 20, 10));
    }
    String yaml = Files.readString(kept.resolve(Dataset.METADATA_FILE));
    Path later = Folders.metadata(folder, yaml.replace("version: 1", "version: 2"));
    assertThatThrownBy(() -> Dataset.open(later)).hasMessageContaining("stream has version 2");
  }

  @Test
  void theRangesOfGraphsAreChecked() {
    TaskSpec spec = TaskSpec.ofGraphs("t");
    assertThatThrownBy(path(spec, graphs(0, 2, 2, 4))::build)
        .hasMessageContainingAll("nodes", "row 1", "id 4");
    assertThatThrownBy(path(spec, graphs(0, 2, 3, 2))::build)
        .hasMessageContaining("row 1 ends before");
    assertThatThrownBy(path(spec, ItemSet.of(0))::build).hasMessageContaining("a column nodes");
  }

  @Test
  void aDraftIsWrittenFromStreams() throws Exception {
    try (DatasetDraft draft = DatasetDraft.in(folder)) {
      draft.nodes("", 1000);
      DatasetDraft.Body ring =
          out -> {
            for (int end = 0; end < 2000; end++) {
              out.next().putInt((end + end / 1000) % 1000);
            }
          };
      draft.edges("", draft.array("edges", DataType.INT32, new long[] {2, 1000}, ring));
      draft.publish();
    }
    try (Dataset data = Dataset.open(folder)) {
      assertThat(Folders.edges(data.graph(), "")).hasSize(1000).contains("0:0>1", "999:999>0");
    }
  }

  @Test
  void aDraftThatWouldNotOpenLeavesNothing() throws Exception {
    for (int target : new int[] {2, 1}) {
      try (DatasetDraft draft = DatasetDraft.in(folder.resolve("new"))) {
        draft.nodes("", 2);
        String edges =
            draft.array(
                "edges",
                DataType.INT32,
                new long[] {2, 1},
                out -> out.next().putInt(0).putInt(target));
        draft.edges("", edges);
        draft.feature(FeatureKey.edge("", "x"), edges, List.of());
        assertThatThrownBy(() -> draft.edges("", edges)).hasMessageContaining("twice");
        assertThatThrownBy(() -> draft.nodeIds("", "../other.npy"))
            .hasMessageContaining("no array");
        assertThatThrownBy(() -> draft.array("../x", DataType.INT32, new long[] {0}, _ -> {}))
            .hasMessageContaining("kind");
        assertThatThrownBy(draft::publish)
            .hasMessageContaining(target == 2 ? "destination id 2" : "2 rows");
      }
      assertThat(folder).isEmptyDirectory();
    }
  }
}
