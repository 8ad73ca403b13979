package io.graphflux.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.fixtures.LocalValkey;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Checks on a folder and its Valkey keys as release 0.1.0 wrote them, for a running cluster. */
final class StoredDataset {
  private static final Path FORMATS = Path.of("src/test/resources/formats").toAbsolutePath();

  private StoredDataset() {}

  static void opensWhole(SparkSession spark, Path scratch) throws IOException {
    SparkDataset data = SparkDataset.open(spark, FORMATS.resolve("dataset-v1").toString());
    assertThat(data.nodeIds().orderBy("node").select("id").collectAsList())
        .map(row -> row.getString(0))
        .containsExactly("a", "b", "c");
    List<String> all =
        List.of(
            "train: labels [1], edges [2>0], rows [1.0, 3.5]",
            "validation: labels [0], edges [0>1, 2>1], rows [2.0, 1.0, 3.5]",
            "test: labels [1], edges [], rows [3.5]");
    assertThat(contents(data, false)).isEqualTo(all);
    assertThat(contents(data, true).get(1))
        .isEqualTo("validation: labels [0], edges [2>1], rows [2.0, 3.5]");

    List<String> keys = Files.readAllLines(FORMATS.resolve("shards-v1.txt"));
    try (LocalValkey valkey = new LocalValkey(scratch)) {
      valkey.ask(String.join("\n", keys) + "\nCONFIG RESETSTAT");
      List<String> servers = List.of(valkey.uri());
      assertThat(contents(data.edgesInValkey(servers, 0).featuresInValkey(servers, 0), false))
          .isEqualTo(all);
      assertThat(valkey.ask("INFO commandstats"))
          .contains("cmdstat_mget")
          .doesNotContainPattern("cmdstat_m?set");
    }
  }

  static void aNewerOneIsRefusedByName(SparkSession spark, Path scratch) throws IOException {
    String manifest = Files.readString(FORMATS.resolve("dataset-v1/manifest.json"));
    Files.writeString(
        scratch.resolve("manifest.json"), manifest.replace("\"version\" : 1", "\"version\" : 2"));
    assertThatThrownBy(() -> SparkDataset.open(spark, scratch.toString()))
        .hasMessageContaining("manifest.json has version 2, and this release reads version 1");
  }

  private static List<String> contents(SparkDataset data, boolean weighted) {
    return data.mapShards(
            1,
            shard ->
                Stream.of("train", "validation", "test")
                    .map(split -> describe(shard, split, weighted))
                    .iterator())
        .collect();
  }

  private static String describe(Shard shard, String split, boolean weighted) {
    Sampler sampler = weighted ? Sampler.uniform().weightedBy("weight") : Sampler.uniform();
    return Pipelines.first(
        shard.items(split).epoch(0).transform(OnCluster.loader(shard, sampler, Fanouts.ALL)),
        batch ->
            "%s: labels %s, edges %s, rows %s"
                .formatted(
                    split,
                    Pipelines.ints(batch.labels()),
                    Pipelines.edges(batch.blocks().getFirst(), ""),
                    Arrays.toString(batch.nodeFeature("feat").toFloatArray())));
  }
}
