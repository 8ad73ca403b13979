package io.graphflux.stages;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.CopiedStore;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.CompressedEdges;
import io.graphflux.graph.EdgeRequest;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphStore;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a user gives as edges is checked before any kernel reads it. */
class BadStoreTest {
  private static Graph answering(Consumer<EdgeRequest> answer) {
    Graph shape =
        Graph.builder()
            .nodes("", 5)
            .edges("", new int[4], new int[4])
            .edgeAttribute("", "w", Tensor.ofFloats(new float[4]))
            .edgeAttribute("", "t", Tensor.of(new int[4]))
            .build();
    return Graph.of(
        new CopiedStore(shape) {
          @Override
          public void inEdges(List<EdgeRequest> requests) {
            answer.accept(requests.getFirst());
          }
        });
  }

  private static List<List<String>> sample(Consumer<EdgeRequest> answer) {
    return Pipelines.first(
        Pipelines.seeds(3)
            .transform(
                Stages.sampleNeighbors(
                    answering(answer), Fanouts.fromSeeds(2), Sampler.uniform().weightedBy("w"))),
        batch -> List.of(Pipelines.edges(batch.blocks().getFirst(), "")));
  }

  private static void assertRefused(String message, Consumer<EdgeRequest> answer) {
    assertThatThrownBy(() -> sample(answer))
        .hasMessageStartingWith("sampleNeighbors")
        .hasMessageContaining(message);
  }

  @Test
  void edgesOutOfRangeOrNotAskedForAreRefused() {
    assertRefused("gave the edge 5>3 with the id 0", request -> request.add(5, 3, 0));
    assertRefused("gave the edge -1>3", request -> request.add(-1, 3, 0));
    assertRefused("give only edges into the nodes asked for", request -> request.add(3, 1, 0));
    assertRefused("with the id 4", request -> request.add(1, 3, 4));
    assertRefused(
        "the id 2 twice",
        request ->
            IntStream.range(0, 2).forEach(_ -> request.add(1, 3, 2).with("w", 1).with("t", 1)));
  }

  /** Node 1 has the base's positions 1 and 2. */
  private static List<List<String>> samplePatched(Consumer<GraphStore.Changes> told) {
    Graph graph = Graph.of(3, new int[] {1, 0, 2, 0}, new int[] {0, 1, 1, 2});
    GraphStore.Base base =
        new GraphStore.Base() {
          @Override
          public CompressedEdges edges() {
            return graph.compressedEdges("");
          }

          @Override
          public void changes(int node, GraphStore.Changes out) {
            told.accept(out);
          }
        };
    GraphStore store =
        new CopiedStore(graph) {
          @Override
          public Optional<Base> base(String edgeType) {
            return Optional.of(base);
          }
        };
    return Pipelines.first(
        Pipelines.seeds(1).transform(Stages.sampleNeighbors(Graph.of(store), Fanouts.fromSeeds(5))),
        Pipelines::layers);
  }

  @Test
  void changesToABaseAreCheckedToo() {
    assertThat(samplePatched(out -> out.remove(1))).containsExactly(List.of("2>1"));
    List<Consumer<GraphStore.Changes>> bad =
        List.of(
            out -> out.add(3, 0),
            out -> out.add(-1, 0),
            out -> out.add(0, 4),
            out -> IntStream.of(2, 1).forEach(source -> out.add(source, 3)),
            out -> out.remove(0),
            out -> out.remove(3),
            out -> out.remove(Long.MIN_VALUE),
            out -> IntStream.of(1, 1).forEach(out::remove),
            out -> IntStream.of(1, 2, 3).forEach(out::remove),
            out ->
                CompletableFuture.runAsync(
                        () -> out.remove(1), work -> Thread.ofPlatform().start(work))
                    .join());
    assertThat(bad)
        .allSatisfy(
            told ->
                assertThatThrownBy(() -> samplePatched(told))
                    .hasMessageContaining("the base of a graph store"));
  }

  @Test
  void badAttributesAreRefused() {
    assertRefused(
        "gave no \"t\" for the edge with the id 2", request -> request.add(1, 3, 2).with("w", 1));
    assertRefused("no declared edge attribute \"v\"", request -> request.add(1, 3, 2).with("v", 1));
    assertRefused("gave 1.5 as \"t\"", request -> request.add(1, 3, 2).with("t", 1.5));

    assertRefused(
        "is NaN for edge 2 (1>3)",
        request -> request.add(1, 3, 2).with("t", 1).with("w", Float.NaN));
  }

  @Test
  void aLateAnswerIsRefusedAndTheNodesAreACopy() {
    List<EdgeRequest> kept = new ArrayList<>();
    assertThat(
            sample(
                request -> {
                  request.nodes()[0] = 99;
                  request.add(1, 3, 2).with("t", 1).with("w", 1);
                  kept.add(request);
                }))
        .containsExactly(List.of("1>3"));
    assertThatThrownBy(() -> kept.getFirst().add(2, 3, 1))
        .hasMessageContaining("after its call had returned");
  }

  @Test
  void compressedEdgesAreTakenAsTheyAreOrRefused() {
    assertThat(compressed(new long[] {0, 2, 2, 3}, 1, 2, 0).inEdges(2).edgeId(0)).isEqualTo(2);
    assertThatThrownBy(() -> compressed(new long[] {0, 2, 3}, 1, 2, 0))
        .hasMessageContaining("give 4 int64 values from 0 to 3");
    assertThatThrownBy(() -> compressed(new long[] {0, 2, 1, 3}, 1, 2, 0))
        .hasMessageContaining("from 2 to 1 at node 1");
    assertThatThrownBy(() -> compressed(new long[] {0, 9, 9, 3}, 1, 2, 0))
        .hasMessageContaining("from 0 to 9");
    assertThatThrownBy(() -> compressed(new long[] {0, 2, 2, 3}, 2, 1, 0))
        .hasMessageContaining("sources of node 0 are not ascending");
    assertThatThrownBy(() -> compressed(new long[] {0, 2, 2, 3}, 1, 3, 0))
        .hasMessageContaining("source id 3");
  }

  @Test
  void twoEdgesWithOneIdAreRefusedWhereAllAreRead() {
    Graph twice =
        answering(
            request ->
                IntStream.of(1, 2)
                    .forEach(source -> request.add(source, 3, 0).with("t", 1).with("w", 1)));
    assertThatThrownBy(() -> Dataset.builder("x", twice).build())
        .hasMessageContaining("two edges have the id 0");
    BiFunction<int[], int[], Graph> csc =
        (sources, ids) ->
            Graph.builder()
                .nodes("", 2)
                .compressedEdges("", Tensor.ofLongs(0, 2, 2), Tensor.of(sources), Tensor.of(ids))
                .build();
    assertThatThrownBy(() -> csc.apply(new int[] {0, 1}, new int[] {1, 1}))
        .hasMessageContaining("two edges have the id 1");
    assertThatThrownBy(() -> csc.apply(new int[] {1, 1}, new int[] {1, 0}))
        .hasMessageContaining("then by id");
  }

  @Test
  void anAnswerFromAnotherThreadIsRefused() {
    assertRefused(
        "add them on the thread that was called",
        request ->
            CompletableFuture.runAsync(() -> request.add(1, 3, 2), work -> new Thread(work).start())
                .join());
  }

  private static Graph compressed(long[] indptr, int... sources) {
    return Graph.builder()
        .nodes("", 3)
        .compressedEdges("", Tensor.ofLongs(indptr), Tensor.of(sources), Tensor.of(0, 1, 2))
        .build();
  }
}
