package io.graphflux.items;

import io.graphflux.graph.Graph;

/**
 * What some items may see of a graph: none of their task's held-out links, and if they have times,
 * only their past. It travels with an {@link ItemSet} and its batches, and every stage, model and
 * metric obeys it. Immutable, safe on any thread, and valid until the task's data set is closed.
 * Implemented only by GraphFlux.
 */
public interface Visibility {
  /**
   * The graph without the held-out links and their reverses, for code that reads it whole. Edges
   * keep their ids. Those that only a seed's time hides are still in it.
   */
  Graph graph(Graph graph);
}
