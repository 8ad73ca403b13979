package io.graphflux.importer;

import java.util.List;
import java.util.Map;

/**
 * What an import wrote.
 *
 * @param nodes the number of nodes, by type
 * @param edges the counts of each edge type
 * @param notes what was understood, assumed, filled in and left out, one sentence each
 */
public record ImportReport(
    Map<String, Integer> nodes, Map<String, EdgeCounts> edges, List<String> notes) {
  /**
   * Where the edges of one type came from.
   *
   * @param read the edges in the input
   * @param duplicates those that repeat an earlier source and target; they are kept
   * @param selfLoops those from a node to itself; they are kept
   * @param heldOut those that are only in the validation or test set
   * @param reversed the reverses that were added
   */
  public record EdgeCounts(
      long read, long duplicates, long selfLoops, long heldOut, long reversed) {
    /** The edges in the graph. */
    long stored() {
      return read - heldOut + reversed;
    }
  }

  /** The nodes of all types. */
  public long nodeCount() {
    return nodes.values().stream().mapToLong(Integer::longValue).sum();
  }

  /** The graph's edges of all types. */
  public long edgeCount() {
    return edges.values().stream().mapToLong(EdgeCounts::stored).sum();
  }
}
