package io.graphflux.sampling;

import io.graphflux.internal.sampling.TemporalOptions;

/**
 * Which edges a seed may see, given its time. Each setting returns a new value. Immutable, safe on
 * any thread, and with nothing to close. Implemented only by GraphFlux.
 */
public interface Temporal {
  /**
   * Edges strictly before the seed's time, in every layer. An edge's time is its own integer {@code
   * attribute}, or that of its source node, or the later if there are both. A type that mirrors
   * another has that one's times. Any other type with neither is not filtered.
   *
   * <p>A seed's time is in the item column of the same name, or else in {@code timestamp}. Node
   * seeds with neither use their own attribute. Seeds with a {@code timestamp} get this bound
   * without asking. If types keep their times under different names, list them: "timestamp,year".
   */
  static Temporal before(String attribute) {
    return TemporalOptions.before(attribute);
  }

  /** Also takes edges at exactly the seed's time, as PyG does. A seed link can then see itself. */
  Temporal inclusive();

  /** Takes only edges at most {@code length} before the seed's time. */
  Temporal window(long length);

  /** Takes the latest edges, rather than drawing at random. */
  Temporal mostRecent();
}
