package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.HandMade;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Neighbors;
import io.graphflux.testing.TinyGraphs;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadingGraphsTest {
  private static List<Integer> sources(Neighbors edges) {
    return IntStream.range(0, edges.count()).mapToObj(edges::source).toList();
  }

  @Test
  void attributesFollowTheirEdges() {
    Graph graph =
        Graph.builder()
            .nodes("", 3)
            .edges("", new int[] {1, 2, 0}, new int[] {2, 1, 2})
            .edgeAttribute("", "weight", Tensor.ofFloats(7, 5, 0.5f))
            .nodeAttribute("", "weight", Tensor.ofFloats(-1, -1, -1))
            .nodeAttribute("", "time", Tensor.ofLongs(Long.MAX_VALUE - 1, 8, 9))
            .build();

    Neighbors edges = graph.inEdges(2);
    assertThat(edges.count()).isEqualTo(2);
    assertThat(edges.source(1)).isEqualTo(1);
    assertThat(edges.edgeId(1)).isEqualTo(0);
    assertThat(edges.getFloat("weight", 1)).isEqualTo(7);
    assertThat(graph.inDegrees("", Tensor.of(2, 0))).containsExactly(2, 0);

    assertThat(edges.getLong("time", 0)).isEqualTo(Long.MAX_VALUE - 1);
    assertThatThrownBy(() -> edges.getLong("weight", 0)).hasMessageContaining("0.5");
    assertThatThrownBy(() -> edges.getFloat("wieght", 0))
        .hasMessageContainingAll("wieght", "\"weight\"");
  }

  @Test
  void everyEdgeIsListedOnceUnderItsDestinationInOrder() {
    SplittableRandom random = new SplittableRandom(1);
    int[] from = random.ints(400, 0, 30).toArray();
    int[] to = random.ints(400, 0, 30).toArray();
    Graph graph = Graph.of(30, from, to);

    for (Neighbors edges : graph.inEdges("", Tensor.of(IntStream.range(0, 30).toArray()))) {
      List<Integer> ids =
          IntStream.range(0, 400)
              .filter(id -> to[id] == edges.node())
              .boxed()
              .sorted((a, b) -> from[a] - from[b])
              .toList();
      assertThat(IntStream.range(0, edges.count()).map(edge -> (int) edges.edgeId(edge)))
          .isEqualTo(ids);
      assertThat(sources(edges)).isEqualTo(ids.stream().map(id -> from[id]).toList());
    }
  }

  @Test
  void badIdsAreRefusedWithTheRange() {
    Graph shop = TinyGraphs.shop();
    assertThat(sources(shop.inEdges("user:likes:item", 0))).containsExactly(0, 1);
    assertThatThrownBy(() -> shop.inEdges("user:likes:item", 2))
        .hasMessageContainingAll("id 2", "0..1", "item");
    assertThatThrownBy(() -> shop.inEdges("user:likes:item", Tensor.ofLongs(1L << 32)))
        .hasMessageContaining("4294967296");
    assertThatThrownBy(() -> shop.inEdges("user:likes:item", Tensor.of(0, 1).reshape(1, 2)))
        .hasMessageContaining("vector");
    assertThatThrownBy(() -> shop.inEdges(0)).hasMessageContaining("2 edge types");
    assertThatThrownBy(() -> shop.inEdges("likes", 0)).hasMessageContaining("user:likes:item");
    // The next row starts there.
    assertThatThrownBy(() -> shop.inEdges("user:likes:item", 0).source(2))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void aTasksViewLacksItsHeldOutLinksAndEndsWithTheDataSet(@TempDir Path folder) {
    HandMade links =
        new HandMade()
            .nodes("", 3)
            .edge("", 0, 2)
            .edge("", 1, 2)
            .item(HandMade.TRAIN, "", 0, 2)
            .item(HandMade.TEST, "", 1, 2);
    Neighbors all;
    try (Dataset data = Dataset.open(links.writeTo(folder))) {
      all = data.graph().inEdges(2);
      assertThat(sources(all)).containsExactly(0, 1);
      assertThat(sources(data.task().train().visibility().graph(data.graph()).inEdges(2)))
          .containsExactly(0);
    }
    assertThatThrownBy(() -> all.source(0)).isInstanceOf(IllegalStateException.class);
  }
}
