/**
 * A pipeline is a plain {@code Flux} of batches. A {@link Stage} is one step of it, and {@link
 * Batches} runs it from a for-loop. Batches always arrive in order, and their contents never depend
 * on threads. A stage has no state, and any threads and pipelines may share it. Only {@link
 * Batches} is closed.
 */
@NullMarked
package io.graphflux.pipeline;

import org.jspecify.annotations.NullMarked;
