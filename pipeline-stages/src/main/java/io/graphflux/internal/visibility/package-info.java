/**
 * What a task may see. Tables are built once, under the lock of the graph that they come from, and
 * freed with that graph.
 */
@NullMarked
package io.graphflux.internal.visibility;

import org.jspecify.annotations.NullMarked;
