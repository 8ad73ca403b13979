package io.graphflux.internal.cuda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.SampledBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.history.Exchange;
import io.graphflux.history.History;
import io.graphflux.history.HistoryStages;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.partition.Partition;
import io.graphflux.partition.Partitioner;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import io.graphflux.training.Architecture;
import io.graphflux.training.HistoryTraining;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Scores;
import io.graphflux.training.Trainer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Histories in pinned memory, beside a model on the GPU. */
class HistoriesTest extends GpuTestBase {
  private record Run(double[] losses, String weights, float[] history, String place) {}

  @ParameterizedTest
  @CsvSource({
    "GCN,CPU_CPU_CUDA",
    "GAT,CPU_PINNED_CUDA",
    "APPNP,CUDA_CUDA_CUDA",
    "GCNII,PINNED_PINNED_CUDA"
  })
  void trainingFollowsTheCpu(Architecture architecture, Mode mode) {
    for (boolean sparse : new boolean[] {false, true}) {
      Run expected = train(Mode.CPU_CPU_CPU, architecture, sparse, 1);
      Run actual = train(mode, architecture, sparse, 2);
      assertThat(actual.place).isEqualTo("pinned");
      assertThat(actual.losses).hasSize(2).containsExactly(expected.losses, within(1e-4));
      assertThat(actual.history).containsExactly(expected.history, within(2e-3f));
    }
  }

  @Test
  void slowCopiesChangeNothing() {
    String inTurn = train(Mode.PINNED_PINNED_CUDA, Architecture.GCNII, false, 1).weights;
    Emulator.set("delay upload", 500);
    Emulator.set("delay download", 500);
    Emulator.set("jitter", 100);
    assertThat(train(Mode.PINNED_PINNED_CUDA, Architecture.GCNII, false, 2).weights)
        .isEqualTo(inTurn);
  }

  @Test
  void aPushRunsBesideAKernel() {
    Partition apart = Partition.of(0, 1);
    History history = History.allocate(apart, 1, pinned, lease);
    history.push(Tensor.ofFloats(7), Tensor.of(0));
    try (ExecutorService copier = Executors.newSingleThreadExecutor();
        SampledBatch batch =
            Items.of(ItemSet.of(1))
                .epoch(0)
                .transform(
                    HistoryStages.haloSubgraph(Graph.of(2, new int[] {0}, new int[] {1}), apart))
                .transform(Stages.<SampledBatch>copyTo(cuda))
                .blockLast()) {
      Tensor own = lease.copy(Tensor.ofFloats(5), cuda);
      Tensor sum = lease.allocate(cuda, DataType.FLOAT32, 1, 1);
      try (Exchange exchange = Exchange.open(batch, List.of(history), copier)) {
        Tensor halo = exchange.pull(0);
        Emulator.set("trace", 1);
        Emulator.set("delay download", 200_000);
        Emulator.set("delay scaleFloats", 200_000);
        exchange.push(0, own);
        MathKernels.on(cuda).scale(2, halo, sum, MathKernels.Write.REPLACE);
      }
      accelerator.synchronize();
      Map<String, Emulator.Traced> trace =
          Emulator.takeTrace().stream()
              .collect(Collectors.toMap(Emulator.Traced::name, step -> step, (first, _) -> first));
      Emulator.reset();
      assertThat(trace.get("download").overlaps(trace.get("scaleFloats"))).isTrue();
      assertThat(floats(sum)).containsExactly(14);
    }
    assertThat(history.table().toFloatArray()).containsExactly(7, 5);
  }

  private static Run train(Mode mode, Architecture architecture, boolean sparse, int threads) {
    try (Dataset data = CommunityGraph.of(200).featureWidth(12).generate();
        Placement placement = Placement.open(mode, AcceleratorOptions.defaults())) {
      float[][] oneHot = new float[200][16];
      IntStream.range(0, 200).forEach(node -> oneHot[node][node % 16] = 1);
      Graph graph = placement.graph(data.graph());
      FeatureStore features =
          placement.features(sparse ? FeatureStore.of("feat", oneHot) : data.features());
      Model.Builder builder =
          Model.builder(graph, features, Objective.of(data.task())).architecture(architecture);
      try (Model model =
              builder
                  .hidden(16)
                  .learningRate(0.01)
                  .weightDecay(1e-3)
                  .clipNorm(1)
                  .threads(threads)
                  .device(placement.modelDevice())
                  .build();
          HistoryTraining training =
              HistoryTraining.builder(model, graph, features, Partitioner.into(3).random(graph))
                  .prefetch(Prefetch.of(2))
                  .build()) {
        List<Double> losses = new ArrayList<>();
        Trainer.Result _ =
            training
                .trainer(data.task().train())
                .epochs(2)
                .onEpoch(epoch -> losses.add(epoch.loss()))
                .fit();
        Scores _ = training.evaluate(data.task().test());
        Tensor table = training.histories().getLast().table();
        return new Run(
            losses.stream().mapToDouble(Double::doubleValue).toArray(),
            model.weightsSha256(),
            table.toFloatArray(),
            table.device().name());
      }
    }
  }
}
