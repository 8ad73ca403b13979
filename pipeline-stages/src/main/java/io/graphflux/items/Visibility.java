package io.graphflux.items;

import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.sampling.Temporal;
import org.jspecify.annotations.Nullable;

/**
 * What some items may see of a graph: none of their task's held-out links, and if they have times,
 * only their past. It travels with an {@link ItemSet} and its batches, and every stage, model and
 * metric obeys it. It is valid until the task's data set is closed.
 *
 * @param source null for items from no task, which get one from the graph that they are used on
 * @param time null if the items see all times, or leave that to their task and columns
 */
public record Visibility(@Nullable Source source, @Nullable Temporal time, boolean ignoresTimes) {
  private static final Visibility ALL = new Visibility((graph, _) -> graph, null, true);

  /** The set of a task that items are from. Implemented only by GraphFlux. */
  public interface Source {
    Graph withoutHeldOutLinks(Graph graph, @Nullable Temporal time);
  }

  /** Every edge of every time, held-out links too: for items on which no score will be reported. */
  public static Visibility all() {
    return ALL;
  }

  /**
   * The graph without the held-out links and their reverses, for code that reads it whole. Edges
   * keep their ids. Those that only a seed's time hides are still in it.
   */
  public Graph graph(Graph graph) {
    Object own = source == null ? CscGraph.of(graph).origin() : source;
    return own instanceof Source task ? task.withoutHeldOutLinks(graph, time) : graph;
  }
}
