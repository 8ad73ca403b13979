package io.graphflux.benchmarks;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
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
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * Times the GPU path on a generated graph, as JSON lines: the pinned gather against a plain copy,
 * GraphSAGE epochs in each mode against the larger of their compute and their transfer, and the
 * CPU's loader from one core to all. It also saves batches for {@code benchmarks/gpu_baseline.py}.
 *
 * <p>Arguments: {@code BATCH_FILE NODES BATCH_SIZE HIDDEN STEPS}.
 */
final class GpuBenchmark {
  private static final int CLASSES = 47;
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int REPEATS = 5;

  /** Batches that stay on the GPU, or go to the baseline, and are used in turn. */
  private static final int KEPT_BATCHES = 8;

  private static final Fanouts FANOUTS = Fanouts.fromSeeds(10, 10, 10);
  private static final AcceleratorOptions TF32 =
      AcceleratorOptions.defaults().precision(AcceleratorOptions.Precision.HIGH);

  private enum Sampling {
    UNIFORM,
    LABOR
  }

  private final Map<Sampling, Double> computeSeconds = new EnumMap<>(Sampling.class);
  private final Map<Sampling, String> weights = new EnumMap<>(Sampling.class);
  private double copyBytesPerSecond;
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
      SavedBatches.write(batchFile, data, epoch(host, Sampling.UNIFORM, 0).take(kept));
    }
    for (int eighths : new int[] {4, 8, 16, 64}) {
      gather(TF32.fetchThreads() * eighths / 8);
    }
    for (Sampling sampling : Sampling.values()) {
      resident(sampling, kept);
    }
    loaded(
        Mode.PINNED_PINNED_CUDA,
        Sampling.UNIFORM,
        TF32.overlapFeatureFetch(false).overlapGraphFetch(false),
        0);
    loaded(Mode.PINNED_PINNED_CUDA, Sampling.UNIFORM, TF32, (int) (data.graph().nodeCount() / 4));
    for (Mode mode : Mode.values()) {
      if (mode != Mode.CPU_CPU_CPU) {
        loaded(mode, Sampling.UNIFORM, TF32, 0);
      }
    }
    loaded(Mode.PINNED_PINNED_CUDA, Sampling.LABOR, TF32, 0);
    loaded(Mode.CUDA_CUDA_CUDA, Sampling.LABOR, TF32, 0);
    for (int workers = 1; workers < 2 * CORES; workers *= 2) {
      onCpu(Math.min(workers, CORES));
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
      copyBytesPerSecond = Math.max(copyBytesPerSecond, 10.0 * out.bytes() / copy);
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

  private void resident(Sampling sampling, int kept) {
    try (Placement placement = Placement.open(Mode.CUDA_CUDA_CUDA, TF32);
        Model model = model(placement)) {
      Accelerator gpu = placement.accelerator().orElseThrow();
      List<MiniBatch> batches =
          requireNonNull(epoch(placement, sampling, 0).take(kept).collectList().block());
      try {
        double seconds =
            seconds(
                gpu,
                () ->
                    IntStream.range(0, steps)
                        .forEach(step -> model.step(batches.get(step % kept))));
        computeSeconds.put(sampling, seconds);
        print(
            gpu,
            Map.of(
                "measure",
                "resident",
                "sampling",
                sampling,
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

  private void loaded(Mode mode, Sampling sampling, AcceleratorOptions options, int cachedRows) {
    try (Placement placement = Placement.open(mode, options);
        Model model = model(placement)) {
      Accelerator gpu = placement.accelerator().orElseThrow();
      Flux<MiniBatch> epoch =
          epoch(placement, sampling, cachedRows)
              .transform(Stages.prefetch(placement.graphDevice().equals(Device.cpu()) ? CORES : 4));
      long featureBytes = consume(epoch, _ -> {});
      double loading = seconds(gpu, () -> consume(epoch, _ -> {}));
      double seconds = seconds(gpu, () -> consume(epoch, model::step));
      double compute = requireNonNull(computeSeconds.get(sampling));
      double transfer = mode == Mode.CUDA_CUDA_CUDA ? 0 : featureBytes / copyBytesPerSecond;
      Map<String, Object> figures = new HashMap<>();
      figures.put("measure", "epoch");
      figures.put("mode", mode.toString());
      figures.put("sampling", sampling);
      figures.put("overlap", options.overlapFeatureFetch());
      figures.put("cached_rows", cachedRows);
      figures.put("epoch_s", seconds);
      figures.put("loading_alone_s", loading);
      figures.put("transfer_s", transfer);
      figures.put("share_lost_to_loading", 1 - compute / seconds);
      figures.put("over_compute_or_transfer", seconds / Math.max(compute, transfer));
      figures.put("weights_sha256", model.weightsSha256());
      print(gpu, figures);
      if (!weights
          .computeIfAbsent(sampling, _ -> model.weightsSha256())
          .equals(model.weightsSha256())) {
        throw new IllegalStateException(mode + " trained other weights than the modes before it");
      }
    }
  }

  private void onCpu(int workers) {
    try (Placement host = Placement.open(Mode.CPU_CPU_CPU, TF32)) {
      int count = Math.min(steps, 8 * workers);
      Flux<MiniBatch> epoch =
          epoch(host, Sampling.UNIFORM, 0)
              .take(count)
              .transform(
                  Stages.prefetch(
                      Prefetch.of(workers + Math.ceilDiv(workers, 4)).workers(workers)));
      double seconds = seconds(() -> consume(epoch, _ -> {}));
      print(Map.of("measure", "cpu_loader", "workers", workers, "batches_per_s", count / seconds));
    }
  }

  /** Returns the bytes of the features. */
  @CanIgnoreReturnValue
  private static long consume(Flux<MiniBatch> epoch, Consumer<MiniBatch> step) {
    long bytes = 0;
    try (Batches<MiniBatch> batches = Batches.of(epoch)) {
      for (MiniBatch batch : batches) {
        bytes += batch.nodeFeature("feat").bytes();
        step.accept(batch);
      }
    }
    return bytes;
  }

  private Flux<MiniBatch> epoch(Placement placement, Sampling sampling, int cachedRows) {
    return items
        .epoch(0)
        .take(steps)
        .transform(
            placement.loader(
                Stages.sampleNeighbors(
                    placement.graph(data.graph()),
                    FANOUTS,
                    sampling == Sampling.LABOR ? Sampler.labor() : Sampler.uniform()),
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
    return seconds(
        () -> {
          work.run();
          gpu.synchronize();
        });
  }

  private static double seconds(Runnable work) {
    double[] times = new double[1 + REPEATS];
    for (int run = 0; run < times.length; run++) {
      long start = System.nanoTime();
      work.run();
      times[run] = (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(times, 1, times.length);
    return times[1 + REPEATS / 2];
  }

  private static void print(Accelerator gpu, Map<String, Object> figures) {
    print(Ordered.with(figures, "device", gpu.description()));
  }

  private static void print(Map<String, Object> figures) {
    System.out.println(new Gson().toJson(new TreeMap<>(figures)));
  }
}
