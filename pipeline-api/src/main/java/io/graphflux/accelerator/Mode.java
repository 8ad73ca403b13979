package io.graphflux.accelerator;

import io.graphflux.errors.Checks;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Where the graph, the features and the model are, in that order. */
public enum Mode {
  /** No GPU. */
  CPU_CPU_CPU,
  /** The CPU samples and gathers into pinned memory, and the batch is copied. */
  CPU_CPU_CUDA,
  /** The CPU samples, and the GPU gathers from pinned memory. */
  CPU_PINNED_CUDA,
  /** The GPU samples and gathers, both from pinned memory. */
  PINNED_PINNED_CUDA,
  /** The GPU holds the graph, and gathers from pinned memory. */
  CUDA_PINNED_CUDA,
  /** The GPU holds everything. */
  CUDA_CUDA_CUDA;

  /** The mode with a name such as {@code cpu-pinned-cuda}. */
  public static Mode of(String name) {
    return Arrays.stream(values())
        .filter(mode -> mode.toString().equals(name))
        .findFirst()
        .orElseThrow(() -> Checks.unknown("mode", name, List.of(values())));
  }

  /** {@link #PINNED_PINNED_CUDA} if there is a GPU, otherwise {@link #CPU_CPU_CPU}. */
  public static Mode preferred() {
    return Accelerator.whyUnavailable().isEmpty() ? PINNED_PINNED_CUDA : CPU_CPU_CPU;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
