/**
 * The graph that stages sample from: typed nodes, and each edge type's in-edges in compressed
 * sparse column form. A graph never changes, and any thread may use it. It is never closed itself.
 */
@NullMarked
package io.graphflux.graph;

import org.jspecify.annotations.NullMarked;
