package io.graphflux.internal.inference;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.testing.TinyGraphs;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LocalityOrderTest {
  private static final int NODES = 6000;
  private static final int GROUPS = 20;

  @Test
  void groupsWhoseIdsAreInterleavedComeTogether() {
    SplittableRandom random = new SplittableRandom(1);
    int[] destinations = random.ints(30 * NODES, 0, NODES).toArray();
    int[] sources =
        Arrays.stream(destinations)
            .map(node -> random.nextInt(NODES / GROUPS) * GROUPS + node % GROUPS)
            .toArray();
    int[] nodes =
        order(Graph.builder().nodes("", NODES).edges("", sources, destinations).build(), 2);

    long changesOfGroup =
        IntStream.range(1, NODES).filter(i -> nodes[i] % GROUPS != nodes[i - 1] % GROUPS).count();
    assertThat(changesOfGroup).isLessThan(NODES / 30);
  }

  @Test
  void soDoThoseOfAGraphWithEdgesOnlyBetweenTwoTypes() {
    SplittableRandom random = new SplittableRandom(1);
    int[] users = random.ints(30 * NODES, 0, NODES).toArray();
    int[] items =
        Arrays.stream(users).map(user -> random.nextInt(100) * GROUPS + user % GROUPS).toArray();
    Graph graph =
        Graph.builder()
            .nodes("item", 100 * GROUPS)
            .nodes("user", NODES)
            .edges("item:liked_by:user", items, users)
            .edges("user:likes:item", users, items)
            .build();
    int[] nodes = order(graph, 2);

    assertThat(
            IntStream.range(1, NODES)
                .filter(i -> nodes[i] % GROUPS != nodes[i - 1] % GROUPS)
                .count())
        .isLessThan(NODES / 30);
  }

  @ParameterizedTest
  @CsvSource({"1,1", "2,50", "300,1", "70000,100000"})
  void everyNodeComesOnceOnAnyThreads(int nodes, int edges) {
    Graph graph = TinyGraphs.random(nodes, edges, 1);
    int[] order = order(graph, 1);

    assertThat(order(graph, 8)).isEqualTo(order);
    assertThat(Arrays.stream(order).sorted().toArray())
        .isEqualTo(IntStream.range(0, nodes).toArray());
  }

  private static int[] order(Graph graph, int threads) {
    try (TensorLease lease = new TensorLease()) {
      return Parallel.withThreads(threads, () -> LocalityOrder.of(CscGraph.of(graph), lease))
          .get(graph.edgeTypes().getFirst().destination())
          .nodes()
          .toIntArray();
    }
  }
}
