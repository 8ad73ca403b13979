/**
 * What flows through a pipeline: a {@link SeedBatch} of items becomes a {@link SampledBatch} of
 * blocks, then a {@link MiniBatch} with features. Whoever receives a batch closes it or passes it
 * on. All types here are implemented only by GraphFlux. One thread at a time uses a batch and its
 * parts, which are freed with it.
 */
@NullMarked
package io.graphflux.batch;

import org.jspecify.annotations.NullMarked;
