package io.graphflux;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.graphflux.batch.Block;
import io.graphflux.batch.Edges;
import io.graphflux.batch.SampledBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.fixtures.SharedData;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.items.Visibility;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

/** Compares with what DGL GraphBolt 2.3.0 samples from real graphs. */
@org.junit.jupiter.params.ParameterizedClass
@ValueSource(strings = {"cora", "amazon-computers", "acm", "amazon-gatne"})
record GraphBoltReferenceTest(String name) {
  private JsonObject reference() throws IOException {
    return JsonParser.parseString(
            Files.readString(SharedData.file("peers/reference/" + name + ".json")))
        .getAsJsonObject();
  }

  private Items items(int[] nodes) throws IOException {
    return Items.of(
        ItemSet.builder()
            .add(reference().get("seed_type").getAsString(), Map.of("seeds", Tensor.of(nodes)))
            .build()
            .with(Visibility.all()));
  }

  @Test
  void fullNeighborBlocksAreEqual() throws Exception {
    JsonObject exact = reference().getAsJsonObject("exact");
    int[] seeds =
        exact.getAsJsonArray("seeds").asList().stream().mapToInt(JsonElement::getAsInt).toArray();
    try (Dataset data = Dataset.open(SharedData.unpack(name));
        Batches<SampledBatch> batches =
            Batches.of(
                items(seeds)
                    .epoch(0)
                    .transform(Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(-1, -1))))) {
      List<JsonElement> layers = new ArrayList<>();
      for (Block block : batches.iterator().next().blocks()) {
        layers.add(describe(block));
      }
      assertThat(layers).isEqualTo(exact.getAsJsonArray("layers").asList());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"neighbor", "labor"})
  void meanSizesAreWithinTwoPercent(String method) throws IOException {
    JsonObject expected = reference().getAsJsonObject("sampled").getAsJsonObject(method);
    try (Dataset data = Dataset.open(SharedData.unpack(name))) {
      int nodes = data.graph().nodeCount(reference().get("seed_type").getAsString());
      Flux<SampledBatch> pipeline =
          items(IntStream.range(0, nodes).toArray())
              .shuffle(0)
              .batches(64)
              .dropLast()
              .epochs(0, 1000)
              .take(1000)
              .transform(
                  Stages.sampleNeighbors(
                      data.graph(),
                      Fanouts.fromSeeds(10, 10),
                      method.equals("labor") ? Sampler.labor() : Sampler.uniform()));
      List<long[]> sizes =
          Pipelines.collect(
              pipeline,
              batch ->
                  new long[] {
                    batch.inputNodeCount(),
                    batch.blocks().stream().mapToLong(Block::edgeCount).sum()
                  });
      List<String> fields = List.of("mean_input_nodes", "mean_edges");
      for (String field : fields) {
        double mean =
            sizes.stream().mapToLong(size -> size[fields.indexOf(field)]).average().orElseThrow();
        System.out.printf(
            Locale.ROOT,
            "%s %s %s: %.1f, GraphBolt %s%n",
            name,
            method,
            field,
            mean,
            expected.get(field));
        assertThat(mean).isCloseTo(expected.get(field).getAsDouble(), withinPercentage(2));
      }
    }
  }

  private static JsonObject describe(Block block) throws Exception {
    JsonObject nodes = new JsonObject();
    block.nodeTypes().forEach(type -> nodes.addProperty(type, block.sources(type).rows()));
    JsonObject types = new JsonObject();
    for (Edges edges : block.allEdges()) {
      String text =
          Pipelines.edges(block, edges.type().name()).stream()
              .map(edge -> Stream.of(edge.split(">")).mapToInt(Integer::parseInt).toArray())
              .sorted(Arrays::compare)
              .map(edge -> edge[0] + " " + edge[1] + "\n")
              .collect(Collectors.joining());
      JsonObject summary = new JsonObject();
      summary.addProperty("count", edges.count());
      summary.addProperty(
          "sha256",
          HexFormat.of()
              .formatHex(
                  MessageDigest.getInstance("SHA-256")
                      .digest(text.getBytes(StandardCharsets.US_ASCII))));
      types.add(edges.type().name(), summary);
    }
    JsonObject layer = new JsonObject();
    layer.add("source_nodes", nodes);
    layer.add("edges", types);
    return layer;
  }
}
