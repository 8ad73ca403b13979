/**
 * The start of a pipeline: an {@link ItemSet} of seed nodes or links, cut into batches by {@link
 * Items}. Both are immutable and own no memory.
 */
@NullMarked
package io.graphflux.items;

import org.jspecify.annotations.NullMarked;
