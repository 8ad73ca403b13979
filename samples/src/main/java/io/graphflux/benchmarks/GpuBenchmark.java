package io.graphflux.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.gson.Gson;
import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.batch.Batch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * Times the GPU path on a generated graph, as JSON lines: the pinned gather against a plain copy,
 * and GraphSAGE epochs in each mode against the same steps on batches that are already on the GPU.
 * It also saves batches for {@code benchmarks/gpu_baseline.py}.
 *
 * <p>Arguments: {@code BATCH_FILE NODES BATCH_SIZE HIDDEN STEPS}.
 */
final class GpuBenchmark {
  private static final int CLASSES = 47;
  private static final int REPEATS = 3;

  /** Batches that stay on the GPU, or go to the baseline, and are used in turn. */
  private static final int KEPT_BATCHES = 8;

  private static final Fanouts FANOUTS = Fanouts.fromSeeds(10, 10, 10);
  private static final AcceleratorOptions TF32 =
      AcceleratorOptions.defaults().precision(AcceleratorOptions.Precision.HIGH);

  private final Dataset data;
  private final Items items;
  private final int hidden;
  private final int steps;

  private GpuBenchmark(Dataset data, int batchSize, int hidden, int steps) {
    this.data = data;
    this.items = Items.of(data.task().train()).shuffle(0).batches(batchSize).dropLast();
    this.hidden = hidden;
    this.steps = steps;
    Checks.atLeast("GpuBenchmark", "the number of batches in the graph", items.batchCount(), steps);
  }

  static void main(String[] args) throws IOException {
    if (args.length != 5) {
      throw Checks.refuse("give BATCH_FILE NODES BATCH_SIZE HIDDEN STEPS");
    }
    int[] numbers = Stream.of(args).skip(1).mapToInt(Integer::parseInt).toArray();
    try (Dataset data =
        CommunityGraph.of(numbers[0])
            .communities(CLASSES)
            .degree(30)
            .featureWidth(100)
            .generate()) {
      new GpuBenchmark(data, numbers[1], numbers[2], numbers[3]).run(Path.of(args[0]));
    }
  }

  private void run(Path batchFile) throws IOException {
    int kept = Math.min(KEPT_BATCHES, steps);
    try (Placement host = Placement.open(Mode.CPU_CPU_CPU, TF32)) {
      SavedBatches.write(batchFile, data, epoch(host, 0).take(kept));
    }
    for (int threads : new int[] {5120, 10_240, 20_480, 81_920}) {
      gather(threads);
    }
    resident(kept);
    loaded(Mode.PINNED_PINNED_CUDA, TF32.overlapFeatureFetch(false).overlapGraphFetch(false), 0);
    loaded(Mode.PINNED_PINNED_CUDA, TF32, (int) (data.graph().nodeCount() / 4));
    for (Mode mode : Mode.values()) {
      if (mode != Mode.CPU_CPU_CPU) {
        loaded(mode, TF32, 0);
      }
    }
  }

  /** The rows of one batch's input nodes, against a copy of as many pinned bytes. */
  private void gather(int threads) {
    try (Accelerator gpu = Accelerator.open(TF32.fetchThreads(threads));
        TensorLease lease = new TensorLease();
        Batches<SampledBatch> batches =
            Batches.of(items.epoch(0).transform(Stages.sampleNeighbors(data.graph(), FANOUTS)))) {
      Feature feature = data.features().get(FeatureKey.node("feat")).to(gpu.pinned(), lease);
      Tensor ids = lease.copy(batches.iterator().next().inputNodes(), gpu.device());
      DenseTensor out =
          lease.allocate(gpu.device(), feature.dataType(), ids.rows(), feature.columns());
      Tensor block =
          lease.allocate(gpu.pinned(), feature.dataType(), ids.rows(), feature.columns());
      double copy = seconds(gpu, () -> IntStream.range(0, 10).forEach(_ -> out.copyFrom(block)));
      double gather =
          seconds(gpu, () -> IntStream.range(0, 10).forEach(_ -> feature.read(ids, out)));
      print(
          gpu,
          Map.of(
              "measure",
              "gather",
              "fetch_threads",
              threads,
              "default",
              threads == TF32.fetchThreads(),
              "copy_gb_per_s",
              10e-9 * out.bytes() / copy,
              "gather_gb_per_s",
              10e-9 * out.bytes() / gather));
    }
  }

  private void resident(int kept) {
    try (Placement placement = Placement.open(Mode.CUDA_CUDA_CUDA, TF32);
        Model model = model(placement)) {
      Accelerator gpu = placement.accelerator().orElseThrow();
      List<MiniBatch> batches =
          requireNonNull(epoch(placement, 0).take(kept).collectList().block());
      try {
        double seconds =
            seconds(
                gpu,
                () ->
                    IntStream.range(0, steps)
                        .forEach(step -> model.step(batches.get(step % kept))));
        print(
            gpu,
            Map.of(
                "measure",
                "resident",
                "epoch_s",
                seconds,
                "hidden",
                hidden,
                "steps",
                steps,
                "classes",
                CLASSES));
      } finally {
        batches.forEach(Batch::close);
      }
    }
  }

  private void loaded(Mode mode, AcceleratorOptions options, int cachedRows) {
    try (Placement placement = Placement.open(mode, options);
        Model model = model(placement)) {
      Accelerator gpu = placement.accelerator().orElseThrow();
      Flux<MiniBatch> epoch = epoch(placement, cachedRows).transform(Stages.prefetch(4));
      double seconds =
          seconds(
              gpu,
              () -> {
                try (Batches<MiniBatch> batches = Batches.of(epoch)) {
                  batches.forEach(model::step);
                }
              });
      print(
          gpu,
          Map.of(
              "measure",
              "epoch",
              "mode",
              mode.toString(),
              "overlap",
              options.overlapFeatureFetch(),
              "cached_rows",
              cachedRows,
              "epoch_s",
              seconds,
              "weights_sha256",
              model.weightsSha256()));
    }
  }

  private Flux<MiniBatch> epoch(Placement placement, int cachedRows) {
    return items
        .epoch(0)
        .take(steps)
        .transform(
            placement.loader(
                Stages.sampleNeighbors(placement.graph(data.graph()), FANOUTS),
                Stages.fetchFeatures(placement.features(data.features(), cachedRows), "feat")));
  }

  private Model model(Placement placement) {
    return Model.builder(data.graph(), data.features(), Objective.of(data.task()))
        .layers(FANOUTS.layers())
        .hidden(hidden)
        .dropout(0.5)
        .device(placement.modelDevice())
        .build();
  }

  /** The median of the runs after the first, each until the GPU has finished. */
  private static double seconds(Accelerator gpu, Runnable work) {
    double[] times = new double[1 + REPEATS];
    for (int run = 0; run < times.length; run++) {
      long start = System.nanoTime();
      work.run();
      gpu.synchronize();
      times[run] = (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(times, 1, times.length);
    return times[1 + REPEATS / 2];
  }

  private static void print(Accelerator gpu, Map<String, Object> figures) {
    System.out.println(
        new Gson().toJson(new TreeMap<>(Ordered.with(figures, "device", gpu.description()))));
  }
}
