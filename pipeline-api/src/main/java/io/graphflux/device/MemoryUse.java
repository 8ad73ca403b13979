package io.graphflux.device;

/**
 * The off-heap bytes that a {@link Device} holds. Mapped files are not counted.
 *
 * @param leased in open batches and other leases; it returns to its old value when they close
 * @param tables in graphs and feature tables
 * @param idle kept for reuse, and released by {@link Device#trim()}
 */
public record MemoryUse(long leased, long tables, long idle) {}
