package io.graphflux.partition;

import io.graphflux.errors.Checks;
import io.graphflux.files.Draft;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Each node's part, and the permutation that makes parts contiguous: a node's <em>position</em>
 * counts through part 0, then part 1, and so on, by ascending id within a part. The graph itself is
 * never renumbered.
 */
public final class Partition {
  private final int[] parts;
  private final int[] starts;
  private final int[] nodes;
  private final int[] positions;

  private Partition(int[] parts, int count) {
    Groups groups = Groups.of(parts, count);
    this.parts = parts;
    starts = groups.starts();
    nodes = groups.members();
    positions = new int[parts.length];
    for (int position = 0; position < nodes.length; position++) {
      positions[nodes[position]] = position;
    }
  }

  /** Node {@code i} is in part {@code parts[i]}. Parts count from 0, and some may be empty. */
  public static Partition of(int... parts) {
    int[] copy = parts.clone();
    int count = 0;
    for (int node = 0; node < copy.length; node++) {
      if (copy[node] < 0 || copy[node] >= copy.length) {
        throw Checks.refuse(
            "Partition: node %d is in part %d; with %d nodes, use parts %s",
            node, copy[node], copy.length, Checks.range(copy.length));
      }
      count = Math.max(count, copy[node] + 1);
    }
    return new Partition(copy, count);
  }

  /** One part, in which every node's position is its id. */
  public static Partition whole(int nodeCount) {
    return new Partition(new int[Checks.atLeast("Partition", "the node count", nodeCount, 0)], 1);
  }

  /**
   * Reads a partition of {@code graph} from UTF-8 text with each node's part on a line of its own,
   * as METIS and KaHIP write it. Blank lines and those that start with # or % are skipped.
   */
  public static Partition read(Path file, Graph graph) {
    return of(PartitionFile.read(file, nodesOf(graph)));
  }

  /** Writes what {@link #read} reads. It replaces only its own, unchanged, earlier file. */
  public void writeTo(Path file) {
    Draft.writeOutput(file, "partition", draft -> PartitionFile.write(draft, parts));
  }

  public int nodeCount() {
    return parts.length;
  }

  public int partCount() {
    return starts.length - 1;
  }

  public int partOf(int node) {
    return parts[checked("node", node, nodeCount())];
  }

  /** The position of the part's first node. */
  public int offset(int part) {
    return starts[checked("part", part, partCount())];
  }

  public int size(int part) {
    return starts[checked("part", part, partCount()) + 1] - starts[part];
  }

  /** The part's nodes, ascending, in a new array. */
  public int[] nodes(int part) {
    return Arrays.copyOfRange(nodes, offset(part), starts[part + 1]);
  }

  public int positionOf(int node) {
    return positions[checked("node", node, nodeCount())];
  }

  /** The number of edges between parts. A link stored in both directions counts twice. */
  public long edgeCut(Graph graph) {
    if (nodesOf(graph) != nodeCount()) {
      throw Checks.refuse(
          "Partition: it has %d nodes but the graph has %d; partition this graph",
          nodeCount(), graph.nodeCount());
    }
    return Undirected.cut(CscGraph.of(graph).now(CscGraph::loaded), parts);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Partition that && Arrays.equals(parts, that.parts);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(parts);
  }

  @Override
  public String toString() {
    return "Partition[" + nodeCount() + " nodes, " + partCount() + " parts]";
  }

  static int nodesOf(Graph graph) {
    if (graph.nodeTypes().size() != 1) {
      throw Checks.refuse(
          "Partition: the graph has the node types %s; use a graph with one node type, or sample"
              + " neighbours",
          graph.nodeTypes());
    }
    return (int) graph.nodeCount();
  }

  private static int checked(String what, int index, int count) {
    if (index < 0 || index >= count) {
      throw Checks.refuse("there is no %s %d; use one in %s", what, index, Checks.range(count));
    }
    return index;
  }
}
