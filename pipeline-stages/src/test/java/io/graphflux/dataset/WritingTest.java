package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.fixtures.SharedData;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.graph.CscGraph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WritingTest {
  private static final FeatureKey FEAT = FeatureKey.node("feat");

  @TempDir Path scratch;

  @Test
  void aGeneratedGraphIsSymmetricWithoutLoopsAndMostlyWithinCommunities() {
    try (Dataset data = CommunityGraph.of(2000).seed(3).generate()) {
      Task task = data.task();
      int[] labels =
          Stream.of(task.train(), task.validation(), task.test())
              .flatMapToInt(set -> IntStream.of(set.column("", "labels").toIntArray()))
              .toArray();
      List<List<Integer>> edges =
          Folders.edges(data.graph(), "").stream()
              .map(edge -> Stream.of(edge.split("[:>]")).skip(1).map(Integer::valueOf).toList())
              .toList();
      Set<List<Integer>> distinct = new HashSet<>(edges);
      assertThat(edges)
          .hasSize(32_000)
          .allMatch(edge -> distinct.contains(edge.reversed()) && !edge.equals(edge.reversed()));
      // Three in four by design, and an eighth of the rest by chance.
      assertThat(
              edges.stream().filter(edge -> labels[edge.get(0)] == labels[edge.get(1)]).count()
                  / 32_000.0)
          .isCloseTo(0.78, within(0.02));
    }
  }

  @Test
  void theSameSeedWritesTheSameBytes() {
    for (String name : List.of("1a", "1b", "2a")) {
      CommunityGraph.of(100).seed(name.charAt(0)).writeTo(scratch.resolve(name));
    }
    for (String file : scratch.resolve("1a").toFile().list()) {
      assertThat(scratch.resolve("1a").resolve(file))
          .hasSameBinaryContentAs(scratch.resolve("1b").resolve(file));
    }
    assertThat(Folders.edges(scratch.resolve("1a")))
        .isNotEqualTo(Folders.edges(scratch.resolve("2a")));
  }

  @Test
  void updatesAreWritten() {
    try (Dataset data = CommunityGraph.of(5).featureWidth(1).generate()) {
      data.features().update(FEAT, new int[] {4}, Tensor.ofFloats(7));
      data.writeTo(scratch);
    }
    try (Dataset data = Dataset.open(scratch)) {
      assertThat(data.features().read(FEAT, 4).toFloatArray()).containsExactly(7);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"acm", "collegemsg"})
  void aRealDataSetSurvivesARoundTrip(String name) {
    try (Dataset original = Dataset.open(SharedData.unpack(name))) {
      original.writeTo(scratch);
      try (Dataset copy = Dataset.open(scratch)) {
        for (EdgeType type : original.graph().edgeTypes()) {
          assertThat(Folders.edges(copy.graph(), type.name()))
              .isEqualTo(Folders.edges(original.graph(), type.name()));
        }
        for (FeatureKey key : original.features().keys()) {
          assertSame(copy.features().read(key, 0, 59), original.features().read(key, 0, 59));
        }
        for (FeatureKey key : original.graph().attributes()) {
          assertSame(
              CscGraph.of(copy.graph()).table(key), CscGraph.of(original.graph()).table(key));
        }
        String type = original.task().test().types().getFirst();
        original
            .task()
            .test()
            .columns(type)
            .forEach(
                (column, values) -> assertSame(copy.task().test().column(type, column), values));
        assertThat(copy.task().metric()).isEqualTo(original.task().metric());
      }
    }
  }

  @Test
  void namesStayTextAndNeverBecomePaths() throws IOException {
    Path source =
        Folders.g(
            Files.createDirectory(scratch.resolve("source")),
            "dataset_name: 'no'\n"
                + Folders.feature("").replace("name: feat", "name: \"../x\\n: y\""));
    Folders.npy(source.resolve("feat.npy"), "<f4", "5,", new double[5]);
    try (Dataset data = Dataset.open(source)) {
      data.writeTo(scratch.resolve("copy"));
    }
    assertThat(scratch.toFile().list()).containsExactlyInAnyOrder("source", "copy");
    assertThat(scratch.resolve("copy/metadata.yaml")).content().contains("dataset_name: \"no\"");
    try (Dataset copy = Dataset.open(scratch.resolve("copy"))) {
      assertThat(copy.features().keys()).containsExactly(FeatureKey.node("../x\n: y"));
    }
  }

  private static void assertSame(Tensor actual, Tensor expected) {
    assertThat(actual).hasToString(expected.toString());
    assertThat(actual.segment().mismatch(expected.segment())).isEqualTo(-1);
  }
}
