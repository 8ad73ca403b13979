package io.graphflux.items;

import io.graphflux.graph.Graph;
import io.graphflux.internal.visibility.Sight;

/**
 * What some items may see of a graph: none of their task's held-out links, and if they have times,
 * only their past. It travels with an {@link ItemSet} and its batches, and every stage, model and
 * metric obeys it. Immutable, safe on any thread, and valid until the task's data set is closed.
 * Implemented only by GraphFlux.
 */
public interface Visibility {
  /** Every edge of every time, held-out links too: for items on which no score will be reported. */
  static Visibility all() {
    return Sight.ALL;
  }

  /**
   * The graph without the held-out links and their reverses, for code that reads it whole. Edges
   * keep their ids. Those that only a seed's time hides are still in it.
   */
  Graph graph(Graph graph);
}
