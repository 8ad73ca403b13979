package io.graphflux.partition;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An undirected graph that lists each edge at both ends. Parallel edges add up, and self-loops are
 * ignored by all readers. Edges are off the heap, so there may be more than 2^31.
 *
 * @param starts the edges of node {@code v} are those from {@code starts[v]} up to {@code starts[v
 *     + 1]}
 * @param weights null if every edge weighs 1
 */
record WeightedGraph(
    int[] nodeWeights, long[] starts, MemorySegment targets, @Nullable MemorySegment weights) {
  int nodes() {
    return nodeWeights.length;
  }

  long edges() {
    return starts[nodes()];
  }

  int target(long edge) {
    return targets.getAtIndex(JAVA_INT, edge);
  }

  int weight(long edge) {
    return weights == null ? 1 : weights.getAtIndex(JAVA_INT, edge);
  }

  long totalWeight() {
    return Arrays.stream(nodeWeights).asLongStream().sum();
  }

  /** Adds the weight of each edge of {@code node} to the label of its other end. */
  void tally(int node, int[] labels, Tally sums) {
    for (long edge = starts[node], end = starts[node + 1]; edge < end; edge += Tally.RUN) {
      sums.addEdges(this, node, edge, (int) Math.min(Tally.RUN, end - edge), labels);
    }
  }

  /** The weight of the edges between parts, counted at both ends. */
  long cut(int[] parts) {
    long cut = 0;
    for (int node = 0; node < nodes(); node++) {
      for (long edge = starts[node], end = starts[node + 1]; edge < end; edge++) {
        cut += parts[target(edge)] == parts[node] ? 0 : weight(edge);
      }
    }
    return cut;
  }

  /**
   * The graph with one node for each label from 0 up to {@code count}. Nodes labelled {@code count}
   * are left out, so this also takes subgraphs.
   */
  WeightedGraph contract(int[] labels, int count, Arena arena) {
    Groups groups = Groups.of(labels, count + 1);
    int[] merged = new int[count];
    long[] mergedStarts = new long[count + 1];
    Tally sums = new Tally(count + 1);
    // Counting first costs a pass, and spares allocating as much as this graph for each level.
    for (int label = 0; label < count; label++) {
      tallyGroup(groups, label, labels, sums);
      int outside = (sums.get(label) > 0 ? 1 : 0) + (sums.get(count) > 0 ? 1 : 0);
      mergedStarts[label + 1] = mergedStarts[label] + sums.size() - outside;
    }
    MemorySegment ends = arena.allocate(JAVA_INT, mergedStarts[count]);
    MemorySegment sizes = arena.allocate(JAVA_INT, mergedStarts[count]);
    long edge = 0;
    for (int label = 0; label < count; label++) {
      tallyGroup(groups, label, labels, sums);
      for (int i = 0; i < sums.size(); i++) {
        int other = sums.key(i);
        if (other != label && other != count) {
          ends.setAtIndex(JAVA_INT, edge, other);
          sizes.setAtIndex(JAVA_INT, edge++, (int) Math.min(sums.get(other), Integer.MAX_VALUE));
        }
      }
    }
    for (int node = 0; node < nodes(); node++) {
      if (labels[node] < count) {
        merged[labels[node]] += nodeWeights[node];
      }
    }
    return new WeightedGraph(merged, mergedStarts, ends, sizes);
  }

  private void tallyGroup(Groups groups, int label, int[] labels, Tally sums) {
    sums.clear();
    for (int i = groups.starts()[label]; i < groups.starts()[label + 1]; i++) {
      tally(groups.members()[i], labels, sums);
    }
  }
}
