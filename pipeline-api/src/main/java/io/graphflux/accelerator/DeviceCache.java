package io.graphflux.accelerator;

import io.graphflux.features.Feature;

/** A feature whose recently read rows stay on the GPU. Its lease owns it. Thread-safe. */
public interface DeviceCache extends Feature {
  /**
   * The share of rows that came from the source, in the reads that the GPU has begun. It never
   * waits.
   */
  double missRate();
}
