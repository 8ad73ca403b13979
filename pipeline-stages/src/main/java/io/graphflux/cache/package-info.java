/**
 * Features that wrap another, and stack: a cache in memory, and widening to float32. Any thread may
 * read them. Update the outermost one, so that every level sees the change. Only a {@link
 * CachedFeature} is closed, by its maker.
 */
@NullMarked
package io.graphflux.cache;

import org.jspecify.annotations.NullMarked;
