package io.graphflux.cache;

import io.graphflux.device.Tensor;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import java.util.function.IntFunction;

/** Which rows a {@link CachedFeature} keeps. It never changes what a read returns. */
public final class CachePolicy {

  @FunctionalInterface
  interface Factory {
    Eviction create(SlotIndex slots, long tableRows);
  }

  private final String name;
  final Factory factory;
  final int bytesPerTableRow;
  final IntFunction<Tensor> firstRows;

  private CachePolicy(
      String name, Factory factory, int bytesPerTableRow, IntFunction<Tensor> firstRows) {
    this.name = name;
    this.factory = factory;
    this.bytesPerTableRow = bytesPerTableRow;
    this.firstRows = firstRows;
  }

  /** Evicts the least recently read row. It suits LABOR with a batch dependency. */
  public static CachePolicy lru() {
    return new CachePolicy("lru", (slots, _) -> new Lru(slots.capacity()), 0, _ -> Tensor.of());
  }

  /** Loads the nodes of this type with the most out-edges at the start, and never evicts. */
  public static CachePolicy hotNodes(Graph graph, String nodeType) {
    int _ = graph.nodeCount(nodeType);
    return new CachePolicy(
        "hot",
        (_, _) -> Eviction.NEVER,
        0,
        count -> HotNodes.top(CscGraph.of(graph).now(CscGraph::loaded).host(), nodeType, count));
  }

  /**
   * Evicts the row whose next read is furthest away, as told by {@link CachedFeature#lookahead}. It
   * takes 4 bytes of the cache for each row of the source.
   */
  public static CachePolicy lookahead() {
    return new CachePolicy("lookahead", Lookahead::new, Integer.BYTES, _ -> Tensor.of());
  }

  boolean looksAhead() {
    return name.equals("lookahead");
  }

  @Override
  public String toString() {
    return name;
  }
}
