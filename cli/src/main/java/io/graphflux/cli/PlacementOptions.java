package io.graphflux.cli;

import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.accelerator.AcceleratorOptions.Precision;
import io.graphflux.accelerator.Mode;
import io.graphflux.accelerator.Placement;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureStore;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say where a command puts its graph, features and model. */
final class PlacementOptions {
  /** PyTorch's names. Its medium allows bfloat16 products, and is TF32 where there are none. */
  private static final Map<String, Precision> PRECISIONS =
      new TreeMap<>(
          Map.of("highest", Precision.HIGHEST, "high", Precision.HIGH, "medium", Precision.HIGH));

  @Option(
      names = "--mode",
      paramLabel = "GRAPH-FEATURES-MODEL",
      description =
          "cpu-cpu-cpu, cpu-cpu-cuda, cpu-pinned-cuda, pinned-pinned-cuda, cuda-pinned-cuda or"
              + " cuda-cuda-cuda (default: pinned-pinned-cuda with a GPU, else cpu-cpu-cpu).")
  private @Nullable String mode;

  @Option(
      names = "--num-gpu-cached-features",
      paramLabel = "N",
      description = "Rows of each pinned node feature to cache on the GPU (default: 0).")
  private int cachedRows;

  @Option(
      names = "--precision",
      paramLabel = "LEVEL",
      description = "highest for float32 products on the GPU; high (default) or medium for TF32.")
  private String precision = "high";

  @Option(
      names = "--no-overlap-feature-fetch",
      description = "Fetch features on the model's GPU stream.")
  private boolean serialFeatureFetch;

  @Option(
      names = "--no-overlap-graph-fetch",
      description = "Fetch and sample the graph on the model's GPU stream.")
  private boolean serialGraphFetch;

  /** Opens the mode asked for, or the default one, saying on {@code notices} if that is the CPU. */
  Placement open(Output output, FeatureStack stack) {
    if (mode == null) {
      Accelerator.whyUnavailable()
          .ifPresent(reason -> output.notice("Using cpu-cpu-cpu: " + reason + "."));
    }
    // Without a cache, a GPU could read streamed features only by holding them whole.
    boolean onHost = stack.isStreamed() && cachedRows == 0;
    return openOrElse(
        () ->
            onHost && Accelerator.whyUnavailable().isEmpty()
                ? Mode.CPU_CPU_CUDA
                : Mode.preferred());
  }

  /** Opens the mode asked for, or else the CPU. */
  Placement openOnCpuUnlessAsked() {
    return openOrElse(() -> Mode.CPU_CPU_CPU);
  }

  /** The features to fetch from, behind the GPU cache if one was asked for. */
  FeatureStore features(Placement placement, FeatureStore features) {
    return placement.features(features, cachedRows);
  }

  FeatureStore features(Placement placement, FeatureStack stack) {
    return stack.isStreamed()
        ? placement.streamedFeatures(stack.store(), cachedRows)
        : features(placement, stack.store());
  }

  private Placement openOrElse(Supplier<Mode> fallback) {
    Checks.atLeast("--num-gpu-cached-features", "the number of rows", cachedRows, 0);
    AcceleratorOptions options =
        AcceleratorOptions.defaults()
            .precision(Checks.known("precision", precision, PRECISIONS))
            .overlapFeatureFetch(!serialFeatureFetch)
            .overlapGraphFetch(!serialGraphFetch);
    return Placement.open(mode == null ? fallback.get() : Mode.of(mode), options);
  }
}
