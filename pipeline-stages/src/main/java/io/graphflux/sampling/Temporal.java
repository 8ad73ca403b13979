package io.graphflux.sampling;

import io.graphflux.errors.Checks;

/**
 * Which edges a seed may see, given its time. Each setting returns a new value.
 *
 * @param length that of the window; {@code Long.MAX_VALUE} for none
 */
public record Temporal(String attribute, boolean includesEqual, long length, boolean latest) {
  /**
   * Edges strictly before the seed's time, in every layer. An edge's time is its own integer {@code
   * attribute}, or that of its source node, or the later if there are both. A type that mirrors
   * another has that one's times. Any other type with neither is not filtered.
   *
   * <p>A seed's time is in the item column of the same name, or else in {@code timestamp}. Node
   * seeds with neither use their own attribute. Seeds with a {@code timestamp} get this bound
   * without asking. If types keep their times under different names, list them: "timestamp,year".
   */
  public static Temporal before(String attribute) {
    return new Temporal(attribute, false, Long.MAX_VALUE, false);
  }

  /** Also takes edges at exactly the seed's time, as PyG does. A seed link can then see itself. */
  public Temporal inclusive() {
    return inclusive(true);
  }

  public Temporal inclusive(boolean included) {
    return new Temporal(attribute, included, length, latest);
  }

  /** Takes only edges at most {@code length} before the seed's time. */
  public Temporal window(long length) {
    return new Temporal(
        attribute, includesEqual, Checks.atLeast("Temporal", "the window", length, 0), latest);
  }

  /** Takes the latest edges, rather than drawing at random. */
  public Temporal mostRecent() {
    return new Temporal(attribute, includesEqual, length, true);
  }

  /** The time of the oldest edge that a seed at {@code time} sees. */
  public long earliest(long time) {
    return length == Long.MAX_VALUE || time < Long.MIN_VALUE + length
        ? Long.MIN_VALUE
        : time - length;
  }

  /** Checkpoints store this, so its wording must stay. */
  @Override
  public String toString() {
    return (latest ? "the latest " : "")
        + (includesEqual ? "up to " : "before ")
        + attribute
        + (length == Long.MAX_VALUE ? "" : " within " + length);
  }
}
