package io.graphflux.history;

/**
 * How old the rows of a {@link History} are. A row's age is the number of pushes to the history
 * since the one that wrote it, which in training is a number of steps.
 *
 * @param unwritten the rows that are still at their initial zeros; they have no age
 */
public record Staleness(long unwritten, double meanAge, long maxAge) {}
