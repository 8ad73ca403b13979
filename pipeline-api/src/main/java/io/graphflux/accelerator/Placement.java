package io.graphflux.accelerator;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Batch;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.pipeline.Stage;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Puts tables where a {@link Mode} wants them, and {@code copyTo} where it belongs among the
 * stages. It owns the accelerator and the placed tables: close it, from any thread, after the
 * pipelines and models that use them.
 */
public final class Placement implements AutoCloseable {
  private final Mode mode;
  private final @Nullable Accelerator accelerator;
  private final Lease tables = Lease.open();

  private Placement(Mode mode, @Nullable Accelerator accelerator) {
    this.mode = mode;
    this.accelerator = accelerator;
  }

  /** Opens the GPU if the mode needs one, and refuses if there is none. */
  public static Placement open(Mode mode, AcceleratorOptions options) {
    return new Placement(mode, mode == Mode.CPU_CPU_CPU ? null : Accelerator.open(options));
  }

  public Mode mode() {
    return mode;
  }

  /** The GPU, unless the mode has none. */
  public Optional<Accelerator> accelerator() {
    return Optional.ofNullable(accelerator);
  }

  /** Where batches arrive, and where the model belongs. */
  public Device modelDevice() {
    return accelerator == null ? Device.cpu() : accelerator.device();
  }

  /** Where the features are, and where other large tables such as histories belong. */
  public Device featureDevice() {
    return switch (mode) {
      case CPU_CPU_CPU, CPU_CPU_CUDA -> Device.cpu();
      case CPU_PINNED_CUDA, PINNED_PINNED_CUDA, CUDA_PINNED_CUDA -> pinned();
      case CUDA_CUDA_CUDA -> modelDevice();
    };
  }

  /** Where the graph is. */
  public Device graphDevice() {
    return switch (mode) {
      case CPU_CPU_CPU, CPU_CPU_CUDA, CPU_PINNED_CUDA -> Device.cpu();
      case PINNED_PINNED_CUDA -> pinned();
      case CUDA_PINNED_CUDA, CUDA_CUDA_CUDA -> modelDevice();
    };
  }

  /** The graph to sample from. */
  public Graph graph(Graph graph) {
    return graph.to(graphDevice(), tables);
  }

  /** The features to fetch from. Here and below, one that is on a GPU already stays there. */
  public FeatureStore features(FeatureStore features) {
    return onCpu(featureDevice())
        ? features
        : replacing(features, (_, feature) -> feature.to(featureDevice(), tables));
  }

  /** The features to fetch from, with up to {@code cachedRows} of each node feature on the GPU. */
  public FeatureStore features(FeatureStore features, int cachedRows) {
    if (Checks.atLeast("features", "the number of cached rows", cachedRows, 0) == 0) {
      return features(features);
    }
    if (accelerator == null || !featureDevice().equals(pinned())) {
      throw Checks.refuse(
          "a GPU cache of %d rows needs pinned features, and the mode is %s; use a mode such as %s, or cache 0 rows",
          cachedRows, mode, Mode.PINNED_PINNED_CUDA);
    }
    return replacing(
        features(features),
        (key, feature) ->
            key.domain() == FeatureKey.Domain.NODE ? cache(feature, cachedRows) : feature);
  }

  /**
   * The features to fetch from, for node features that must not be copied whole: those on disk, on
   * a server or behind a cache. If the mode fetches on the GPU, they are read through a cache of
   * {@code cachedRows} there.
   */
  public FeatureStore streamedFeatures(FeatureStore features, int cachedRows) {
    if (accelerator == null || onCpu(featureDevice())) {
      return features(features, cachedRows);
    }
    if (cachedRows < 1 || !featureDevice().equals(pinned())) {
      throw Checks.refuse(
          "the mode %s would copy all features, which are to stay on disk, on a server or behind a cache; use the mode %s, or pinned features with a GPU cache",
          mode, Mode.CPU_CPU_CUDA);
    }
    return replacing(
        features,
        (key, feature) ->
            key.domain() == FeatureKey.Domain.NODE
                ? cache(feature, cachedRows)
                : feature.to(pinned(), tables));
  }

  /**
   * Both stages and the copies between them, so that batches end on {@link #modelDevice()}.
   *
   * @param sample all stages that read a graph from {@link #graph}
   * @param fetch all stages that read features from {@link #features}
   */
  public <I extends Batch, S extends Batch, O extends Batch> Stage<I, O> loader(
      Stage<I, S> sample, Stage<S, O> fetch) {
    if (mode == Mode.CPU_CPU_CPU) {
      return sample.then(fetch);
    }
    if (onCpu(featureDevice())) {
      // Rows gathered straight into pinned memory need no staging on their way to the GPU.
      return sample.then(Stage.copyTo(pinned())).then(fetch).then(Stage.copyTo(modelDevice()));
    }
    return onCpu(graphDevice())
        ? sample.then(Stage.copyTo(modelDevice())).then(fetch)
        : Stage.<I>copyTo(modelDevice()).then(sample).then(fetch);
  }

  @Override
  public void close() {
    try (Accelerator _ = accelerator) {
      tables.close();
    }
  }

  /** A copy of a feature on the GPU would miss what its owner writes there. */
  private static FeatureStore replacing(
      FeatureStore features, BiFunction<FeatureKey, Feature, Feature> place) {
    FeatureStore placed = features;
    for (FeatureKey key : features.keys()) {
      if (Device.cpu().canRead(features.get(key).device())) {
        placed = placed.with(key, place.apply(key, features.get(key)));
      }
    }
    return placed;
  }

  private Feature cache(Feature feature, int rows) {
    return requireNonNull(accelerator).cache(feature, rows, tables);
  }

  private Device pinned() {
    return requireNonNull(accelerator).pinned();
  }

  private static boolean onCpu(Device device) {
    return device.equals(Device.cpu());
  }
}
