package io.graphflux.training;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.inference.Table;
import io.graphflux.internal.math.Matrices;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Graphs large enough to be reordered and shared among threads, against one plain batch. */
class InferenceTest {
  private static final int NODES = 33_001;
  private static final int OTHERS = 700;
  private static final FeatureKey FEAT = FeatureKey.node("n", "feat");
  private static final Graph PLAIN =
      Graph.builder()
          .nodes("n", NODES)
          .edges("n:cites:n", ids(100_000, NODES, 1), ids(100_000, NODES, 2))
          .build();
  private static final Graph TYPED =
      Graph.builder()
          .nodes("n", NODES)
          .nodes("m", OTHERS)
          .nodes("source", 5)
          .edges("n:cites:n", ids(50_000, NODES, 1), ids(50_000, NODES, 2))
          .edges("m:has:n", ids(60_000, OTHERS, 3), ids(60_000, NODES, 4))
          .edges("n:in:m", ids(9_000, NODES, 5), ids(9_000, OTHERS, 6))
          .edges("source:feeds:m", ids(90, 5, 7), ids(90, OTHERS, 8))
          .edges("n:never:n", new int[0], new int[0])
          .build();

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "SAGE, true, 1, 5, 1",
    "SAGE, true, 3, 16, 8",
    "SAGE, false, 2, 33, 2",
    "GCN, false, 3, 5, 2",
    "GAT, false, 2, 5, 2",
    "APPNP, false, 2, 5, 1",
    "GCNII, false, 2, 5, 8"
  })
  void itHasTheBitsOfOneBatchWithAllNeighbours(
      Architecture architecture, boolean typed, int layers, int width, int threads)
      throws IOException {
    Graph graph = typed ? TYPED : PLAIN;
    Feature loaded = Feature.of(Matrices.random(NODES, width, 5));
    ItemSet all = nodes(IntStream.range(0, NODES).toArray());
    int[] some = {32_000, 7, 7, 12_345};
    try (LeakCheck _ = LeakCheck.start();
        Model model =
            builder(graph, loaded, 3)
                .architecture(architecture)
                .layers(layers)
                .threads(threads)
                .build();
        Lease lease = Lease.open();
        Batches<MiniBatch> whole =
            Batches.of(
                Items.of(all)
                    .batches(NODES)
                    .epoch(0)
                    .transform(
                        Stages.sampleNeighbors(
                            graph,
                            Fanouts.fromSeeds(IntStream.range(0, layers).map(_ -> -1).toArray())))
                    .transform(Stages.fetchFeatures(store(loaded), model.inputs())))) {
      MiniBatch batch = whole.iterator().next();
      Tensor logits = model.predict(batch).get("n");
      float[] hidden = model.embed(batch).get("n").toFloatArray();
      for (Feature feature : List.of(mapped(loaded), elsewhere(loaded))) {
        FeatureStore features = store(feature);
        assertThat(rows(model.infer(graph, features, Device.cpu(), lease)))
            .isEqualTo(logits.toFloatArray());
        assertThat(rows(model.embed(graph, features, all, Device.cpu(), lease))).isEqualTo(hidden);
        assertThat(rows(model.infer(graph, features, nodes(some), Device.cpu(), lease)))
            .isEqualTo(FeatureRows.read(Feature.of(logits), some).toFloatArray());
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SAGE", "GCN", "GAT", "GCNII"})
  void tenThousandClassesNeedRowsOnlyForTheNodesAskedFor(Architecture architecture) {
    Feature features = Feature.of(Matrices.random(NODES, 4, 5));
    ItemSet test = nodes(ids(100, NODES, 9)).withColumn("labels", Tensor.of(ids(100, 10_000, 1)));
    try (Model model =
            builder(PLAIN, features, 10_000).architecture(architecture).layers(2).build();
        Lease lease = Lease.open()) {
      long before = Device.cpu().memory().tables();
      Device.cpu().trim();
      Table result =
          model
              .network
              .plan(Map.of("n", Table.of("n", features, false)), FeatureStore.empty(), false)
              .get("n");
      FeatureStore logits = model.infer(PLAIN, store(features), test, Device.cpu(), lease);

      assertThat(Table.passes(List.of(result)))
          .filteredOn(table -> table.width() > 16)
          .containsExactly(result);
      assertThat(Device.cpu().memory().idle()).as("work space").isLessThan(100_000_000);

      assertThat(Device.cpu().memory().tables() - before).isBetween(4_000_000L, 8_000_000L);
      ItemSet byRow =
          nodes(IntStream.range(0, 100).toArray()).withColumn("labels", test.column("labels"));
      assertThat(model.evaluate(PLAIN, store(features), test, Device.cpu()).accuracy())
          .isEqualTo(Scores.of(new Objective.Classes(10_000), logits, byRow).accuracy());
    }
  }

  @Test
  void passesRunInPiecesGiveTheEmbeddings() {
    FeatureStore features = store(Feature.of(Matrices.random(NODES, 4, 5)));
    try (Model model = builder(TYPED, features.get(FEAT), 3).layers(2).build();
        Lease lease = Lease.open()) {
      Passes passes = model.passes(TYPED, features, "n");
      List<Tensor> tables = new ArrayList<>();
      for (Passes.Pass pass : passes.list()) {
        int count = TYPED.nodeCount(pass.nodeType());
        Tensor table = lease.allocate(Device.cpu(), DataType.FLOAT32, count, pass.columns());
        ByteBuffer bytes = table.segment().asByteBuffer();
        IntFunction<Feature> earlier =
            index -> {
              assertThat(passes.list().get(index).lastReader())
                  .isGreaterThanOrEqualTo(tables.size());
              return elsewhere(Feature.of(tables.get(index)));
            };
        Consumer<Tensor> out = rows -> bytes.put(rows.segment().asByteBuffer());
        passes.run(tables.size(), 0, count / 2, earlier, out);
        passes.run(tables.size(), count / 2, count - count / 2, earlier, out);
        tables.add(table);
      }
      assertThat(tables.getLast().toFloatArray())
          .isEqualTo(rows(model.embed(TYPED, features, Device.cpu(), lease)));
    }
  }

  @Test
  void whatDoesNotFitIsRefusedAndNothingLeaks() {
    FeatureStore narrow = store(Feature.of(Matrices.random(NODES, 2, 5)));
    try (LeakCheck _ = LeakCheck.start();
        Model model = builder(PLAIN, Feature.of(Matrices.random(NODES, 3, 5)), 3).build();
        Lease lease = Lease.open()) {
      assertThatThrownBy(() -> model.infer(PLAIN, narrow, Device.cpu(), lease))
          .hasMessageContaining("rows of 3 numbers, not 2");
      assertThatThrownBy(() -> model.infer(PLAIN, narrow, nodes(NODES), Device.cpu(), lease))
          .hasMessageContaining("33001 is outside the range 0..33000");
    }
  }

  private static Model.Builder builder(Graph graph, Feature feature, int classes) {
    return Model.builder(graph, store(feature), new Objective.Classes(classes))
        .hidden(16)
        .embeddingWidth(4);
  }

  private Feature mapped(Feature loaded) throws IOException {
    byte[] bytes = loaded.asTensor().orElseThrow().segment().toArray(JAVA_BYTE);
    try (FileChannel file = FileChannel.open(Files.write(folder.resolve("feat"), bytes))) {
      MemorySegment memory =
          file.map(FileChannel.MapMode.READ_ONLY, 0, bytes.length, Arena.ofAuto());
      return Feature.of(Tensor.wrap(memory, DataType.FLOAT32, loaded.rows(), loaded.columns()));
    }
  }

  /** A feature that is no tensor, and that says its reads may wait. */
  private static Feature elsewhere(Feature loaded) {
    return new Feature() {
      @Override
      public long rows() {
        return loaded.rows();
      }

      @Override
      public int columns() {
        return loaded.columns();
      }

      @Override
      public DataType dataType() {
        return loaded.dataType();
      }

      @Override
      public void read(Tensor ids, Tensor out) {
        loaded.read(ids, out);
      }
    };
  }

  private static ItemSet nodes(int... ids) {
    return ItemSet.builder().add("n", Map.of("seeds", Tensor.of(ids))).build();
  }

  private static FeatureStore store(Feature feature) {
    return FeatureStore.empty().with(FEAT, feature);
  }

  private static float[] rows(FeatureStore outputs) {
    return outputs.get(FeatureKey.node("n", Model.OUTPUT)).asTensor().orElseThrow().toFloatArray();
  }

  private static int[] ids(int count, int bound, long seed) {
    return new SplittableRandom(seed).ints(count, 0, bound).toArray();
  }
}
