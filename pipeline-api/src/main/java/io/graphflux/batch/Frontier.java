package io.graphflux.batch;

/**
 * A batch that can be sampled one layer further: its seeds, or the nodes reached so far. It is
 * owned and closed as any {@link Batch}, and used by one thread at a time.
 */
public sealed interface Frontier extends Batch permits SeedBatch, SampledBatch {}
