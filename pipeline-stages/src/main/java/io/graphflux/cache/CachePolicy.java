package io.graphflux.cache;

import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import java.util.function.IntFunction;

/**
 * Which rows a {@link CachedFeature} keeps. It never changes what a read returns. A row competes
 * with the 16 that hold the places it may take.
 */
public final class CachePolicy {
  private final String name;
  final boolean looksAhead;

  /** The ascending ids of the only rows to keep in so many slots, or none for any rows. */
  final IntFunction<int[]> only;

  private CachePolicy(String name, boolean looksAhead, IntFunction<int[]> only) {
    this.name = name;
    this.looksAhead = looksAhead;
    this.only = only;
  }

  /** Evicts the least recently read row. It suits LABOR with a batch dependency. */
  public static CachePolicy lru() {
    return new CachePolicy("lru", false, _ -> new int[0]);
  }

  /** Loads the nodes of this type with the most out-edges at the start, and never evicts. */
  public static CachePolicy hotNodes(Graph graph, String nodeType) {
    int _ = graph.nodeCount(nodeType);
    return new CachePolicy(
        "hot",
        false,
        count -> HotNodes.top(CscGraph.of(graph).now(CscGraph::loaded).host(), nodeType, count));
  }

  /**
   * Evicts the row whose next read is furthest away, as told by {@link CachedFeature#lookahead}. It
   * takes 4 bytes of the cache for each row of the source.
   */
  public static CachePolicy lookahead() {
    return new CachePolicy("lookahead", true, _ -> new int[0]);
  }

  @Override
  public String toString() {
    return name;
  }
}
