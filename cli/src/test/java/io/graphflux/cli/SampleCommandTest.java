package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Datasets;
import io.graphflux.graph.Graph;
import io.graphflux.testing.TinyGraphs;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SampleCommandTest {
  @TempDir static Path folder;
  private static Path star;

  /** Edges 0>3, 1>3, 2>3 and 3>0, with a weight and a time that are listed as features. */
  @BeforeAll
  static void write() {
    Graph graph = TinyGraphs.star();
    FeatureStore features =
        TinyGraphs.features(graph)
            .with(FeatureKey.edge("w"), Feature.of(Tensor.ofFloats(0, 2, 0, 0)))
            .with(FeatureKey.edge("t"), Feature.of(Tensor.ofLongs(5, 10, 15, 20)));
    star = Datasets.write(folder.resolve("star"), graph, features);
  }

  private static String sample(String flags) {
    return Cli.run((Object[]) ("sample " + star + " --json " + flags).split(" ")).lines().stream()
        .map(JsonObject::toString)
        .collect(Collectors.joining("\n"))
        .replace('"', '\'');
  }

  @Test
  void aBatchIsPrintedInOriginalIds() {
    assertThat(sample("--seeds 0 --fanout -1,-1 --features feat"))
        .isEqualTo(
            "{'seeds':[0],'input_nodes':[0,3,1,2],'layers':[{'edges':[[3,0],[0,3],[1,3],[2,3]]},{'edges':[[3,0]]}],'features':{'feat':[[0.0,0.0],[3.0,30.0],[1.0,10.0],[2.0,20.0]]}}");
  }

  @Test
  void weightsTimesAndEdgeFeaturesMayBeListedAsFeatures() {
    assertThat(sample("--seeds 3,0 --fanout=3 --weight w --edge-features t"))
        .contains("'layers':[{'edges':[[1,3]],'edge_features':{'t':[[10]]}}]");
    assertThat(sample("--seeds 3,3 --fanout 1 --time t --seed-times 10,20 --most-recent"))
        .contains("'edges':[[0,3],[2,3]]");
  }

  @Test
  void linksHavePairsAndLabels() {
    assertThat(sample("--pairs 0:3 --fanout -1 --exclude-seed-edges"))
        .isEqualTo(
            "{'pairs':[[0,3]],'labels':[1.0],'input_nodes':[0,3,1,2],'layers':[{'edges':[[1,3],[2,3]]}]}");
    assertThat(sample("--pairs 0:3 --fanout 0 --negatives 2 --true-negatives"))
        .contains("'labels':[1.0,0.0,0.0]");
  }

  @Test
  void shardsAndPositionsSelectBatches() {
    assertThat(
            sample(
                "--seeds 0,1,2,3,4 --batch-size 1 --fanout 0 --rank 0 --world-size 2 --start-batch"
                    + " 1 --batches 1"))
        .startsWith("{'seeds':[2]")
        .hasLineCount(1);
  }

  @Test
  void typedListsAreKeyedByType() {
    Path shop =
        Datasets.write(
            folder.resolve("shop"), TinyGraphs.shop(), TinyGraphs.features(TinyGraphs.shop()));
    JsonObject batch =
        Cli.run(
                "sample",
                shop,
                "--json",
                "--seeds",
                1,
                "--type",
                "item",
                "--fanout",
                -1,
                "--features",
                "feat")
            .lines()
            .getFirst();
    assertThat(batch.toString().replace('"', '\''))
        .contains("'seeds':{'item':[1]}", "'user:likes:item':[[2,1]]", "'user':[[2.0,20.0]]");
    assertThat(Cli.run("sample", shop, "--seeds", 1).refusal()).contains("--type");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --seeds 4294967299         | 4294967299 is outside the range 0..4
          --seeds -1                 | -1 is outside the range 0..4
          --seeds 1 --fanout -2      | a fanout is -2
          --seeds 1 --fanout 1,,2    | --fanout is "1,,2"
          --seeds 1 --features size  | no node feature "size"
          --seeds 1 --negatives 1    | needs links
          --seeds 1 --most-recent    | --time
          --seeds 1 --threads 0      | --threads is 0
          --pairs 1:2:3              | such as 0:1,5:7
          --shuffle                  | task
          """)
  void badInputGetsOneMessage(String flags, String message) {
    assertThat(Cli.run((Object[]) ("sample " + star + " " + flags).split(" ")).refusal())
        .contains(message)
        .hasLineCount(1);
  }

  @Test
  void benchCountsWhatItLoads() {
    JsonObject line =
        Cli.run(
                "bench",
                "communities",
                "--json",
                "--fanout",
                0,
                "--batch-size",
                10,
                "--warmup",
                0,
                "--windows",
                2,
                "--batches",
                3,
                "--metrics")
            .lines()
            .getFirst();
    assertThat(line.keySet())
        .contains(
            "system",
            "workload",
            "batches_per_s",
            "cpu_ms_per_batch",
            "peak_rss_mib",
            "open_s",
            "threads",
            "workers",
            "features",
            "floor_batches_per_s");
    assertThat(line.get("mean_input_nodes").getAsInt()).isEqualTo(10);
    assertThat(line.get("mean_edges").getAsInt()).isZero();
    assertThat(line.getAsJsonArray("window_batches_per_s")).hasSize(2);
    assertThat(Cli.run("bench", star, "--workload", "link").refusal()).contains("no link task");
  }

  @Test
  void benchNamesTheSamplerThatItRan() {
    String bench = "bench communities --json --fanout 1 --warmup 0 --windows 1 --batches 1 ";
    assertThat(Cli.run((Object[]) (bench + "--sample-mode sample_layer_neighbor").split(" ")).out())
        .contains("\"workload\":\"labor\",\"sampler\":\"labor\"");
    Object[] both = (bench + "--workload labor --sample-mode sample_neighbor").split(" ");
    assertThat(Cli.run(both).refusal()).contains("contradicts");
  }

  @Test
  void benchFrontierOnlyDrawsForNoNodeTwice() {
    String bench = "bench communities --json --fanout 1,1 --batch-size 8 --windows 1 --batches 1";
    assertThat(
            Stream.of(" --warmup 0", " --warmup 0 --frontier-only")
                .map(flags -> Cli.run((Object[]) (bench + flags).split(" ")).lines().getFirst())
                .map(line -> line.get("mean_input_nodes") + " " + line.get("mean_edges")))
        .containsExactly("30 24", "24 16");
  }

  @Test
  void benchRefusesToScaleFeaturesThatKeepTheirType() {
    assertThat(Cli.run("bench", star, "--keep-dtype", "--feature-scale=2").refusal())
        .contains("--keep-dtype");
  }
}
