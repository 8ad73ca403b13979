/**
 * The GPU, and where a pipeline puts its graph, features and model. The implementation is in the
 * {@code gpu} module, which only has to be on the class path unless your own JCuda code uses it.
 * Batches are the same, bit for bit, in every {@link Mode}. An {@link Accelerator} and a {@link
 * Placement} are closed by their opener; the other types are immutable.
 */
@NullMarked
package io.graphflux.accelerator;

import org.jspecify.annotations.NullMarked;
