package io.graphflux.partition;

import io.graphflux.internal.Hash;
import io.graphflux.internal.Permutation;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Improves a partition in place: it empties overweight parts, then runs k-way Fiduccia-Mattheyses
 * passes, which take the best move even if it loses and go back to the best state they saw.
 *
 * <p>There is no table of gains, which would take nodes times parts. When a node moves, its
 * neighbours' gains are corrected only for the part that each aims at, and a gain is computed anew
 * only when it reaches the top. So a hub is not rescanned for each neighbour that moves.
 */
final class Refiner {

  private static final int NONE = -1;

  private final WeightedGraph graph;
  private final int[] parts;
  private final long[] room;
  private final long[] limits;
  private final Tally sums;
  private final GainHeap heap;
  private final boolean[] locked;

  /** By node, the part that its gain in the heap refers to. */
  private final int[] aims;

  /** By part, the nodes that would rather move there if it had room; the best came first. */
  private final List<ArrayDeque<Integer>> waiting;

  private int target;
  private int wanted;

  Refiner(WeightedGraph graph, int[] parts, long[] limits) {
    this.graph = graph;
    this.parts = parts;
    this.limits = limits;
    room = limits.clone();
    for (int node = 0; node < graph.nodes(); node++) {
      room[parts[node]] -= graph.nodeWeights()[node];
    }
    sums = new Tally(limits.length);
    heap = new GainHeap(graph.nodes());
    aims = new int[graph.nodes()];
    locked = new boolean[graph.nodes()];
    waiting = Stream.generate(() -> new ArrayDeque<Integer>(0)).limit(limits.length).toList();
  }

  void refine(int passes, long key) {
    balance(key);
    long total = 0;
    for (int pass = 0; pass < passes; pass++) {
      long gain = pass(Hash.of(key, pass));
      total += gain;
      if (gain * 100 <= total) {
        break;
      }
    }
  }

  /** The weight by which the parts exceed their limits. */
  long overweight() {
    return Arrays.stream(room).map(left -> Math.max(0, -left)).sum();
  }

  /** Moves the cheapest nodes out of overweight parts. It always succeeds with unit weights. */
  private void balance(long key) {
    if (overweight() == 0) {
      return;
    }
    Arrays.fill(locked, false);
    for (int node : Permutation.shuffled(graph.nodes(), key)) {
      if (room[parts[node]] < 0) {
        heap.put(node, evaluate(node));
      } else {
        locked[node] = true;
      }
    }
    int spare = 0;
    while (!heap.isEmpty()) {
      int node = heap.pop();
      if (room[parts[node]] < 0 && isBest(node, evaluate(node))) {
        int weight = graph.nodeWeights()[node];
        for (int tried = 0; target == NONE && tried < room.length; tried++) {
          if (room[spare] >= weight) {
            target = spare;
          } else {
            spare = (spare + 1) % room.length;
          }
        }
        if (target != NONE) {
          moveAndUpdate(node, target);
        }
      }
    }
  }

  private long pass(long key) {
    Arrays.fill(locked, false);
    waiting.forEach(ArrayDeque::clear);
    queueBoundary(key);
    int patience = Math.max(100, graph.nodes() / 50);
    int[] moved = new int[graph.nodes()];
    int[] origins = new int[graph.nodes()];
    int moves = 0;
    int bestMoves = 0;
    long total = 0;
    long best = 0;
    while (!heap.isEmpty() && moves - bestMoves < patience) {
      int node = heap.pop();
      long gain = evaluate(node);
      if (wanted != NONE) {
        waiting.get(wanted).add(node);
      }
      int from = parts[node];
      boolean last = limits[from] - room[from] == graph.nodeWeights()[node];
      if (target == NONE || last || !isBest(node, gain)) {
        continue;
      }
      moved[moves] = node;
      origins[moves++] = from;
      moveAndUpdate(node, target);
      wake(from);
      total += gain;
      if (total > best) {
        best = total;
        bestMoves = moves;
      }
    }
    heap.clear();
    while (moves > bestMoves) {
      moves--;
      move(moved[moves], origins[moves]);
    }
    return best;
  }

  /** Reads the edges in their order in memory, and lets {@code key} break ties. */
  private void queueBoundary(long key) {
    long[] gains = new long[graph.nodes()];
    for (int node = 0; node < gains.length; node++) {
      gains[node] = evaluate(node);
      if (wanted != NONE) {
        aims[node] = wanted;
        gains[node] = sums.get(wanted) - sums.get(parts[node]);
      }
    }
    for (int node : Permutation.shuffled(gains.length, key)) {
      if (aims[node] != NONE) {
        heap.put(node, gains[node]);
      }
    }
  }

  /** Whether no other node may gain more. If one may, this one goes back into the heap. */
  private boolean isBest(int node, long gain) {
    if (heap.isEmpty() || gain >= heap.topGain()) {
      return true;
    }
    heap.put(node, gain);
    return false;
  }

  /**
   * The gain of the node's best move. Sets {@code target} to the neighbouring part with room that
   * gives it, and {@code wanted} to a better part without room.
   */
  private long evaluate(int node) {
    sums.clear();
    graph.tally(node, parts, sums);
    target = NONE;
    wanted = NONE;
    long best = 0;
    long bestFull = 0;
    for (int i = 0; i < sums.size(); i++) {
      int part = sums.key(i);
      long sum = sums.get(part);
      if (part == parts[node] || sum < best) {
        continue;
      }
      if (room[part] < graph.nodeWeights()[node]) {
        wanted = sum > bestFull ? part : wanted;
        bestFull = Math.max(sum, bestFull);
      } else if (sum > best || room[part] > room[target]) {
        target = part;
        best = sum;
      }
    }
    wanted = bestFull > best ? wanted : NONE;
    aims[node] = target == NONE ? wanted : target;
    return best - sums.get(parts[node]);
  }

  private void wake(int part) {
    ArrayDeque<Integer> queue = waiting.get(part);
    for (long left = room[part]; left > 0 && !queue.isEmpty(); ) {
      int node = queue.remove();
      if (!locked[node]) {
        heap.put(node, evaluate(node));
        left -= graph.nodeWeights()[node];
      }
    }
  }

  private void moveAndUpdate(int node, int to) {
    int from = parts[node];
    move(node, to);
    locked[node] = true;
    for (long edge = graph.starts()[node], end = graph.starts()[node + 1]; edge < end; edge++) {
      int other = graph.target(edge);
      if (locked[other]) {
        continue;
      }
      if (heap.contains(other)) {
        long change = (long) pull(other, to) - pull(other, from);
        if (change != 0) {
          heap.put(other, heap.gain(other) + change * graph.weight(edge));
        }
      } else if (parts[other] == from && aims[other] == NONE) {
        heap.put(other, evaluate(other));
      }
    }
  }

  /** What a neighbour in {@code part} adds to the node's gain. */
  private int pull(int node, int part) {
    return part == parts[node] ? -1 : part == aims[node] ? 1 : 0;
  }

  private void move(int node, int to) {
    room[parts[node]] += graph.nodeWeights()[node];
    room[to] -= graph.nodeWeights()[node];
    parts[node] = to;
  }
}
