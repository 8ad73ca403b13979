package io.graphflux.partition;

/** A max-heap of nodes whose gains can change. */
final class GainHeap {
  private final int[] nodes;
  private final long[] gains;

  /** Each node's place in the heap, counted from 1, or 0. */
  private final int[] places;

  private int size;

  GainHeap(int nodeCount) {
    nodes = new int[nodeCount + 1];
    gains = new long[nodeCount + 1];
    places = new int[nodeCount];
  }

  boolean isEmpty() {
    return size == 0;
  }

  boolean contains(int node) {
    return places[node] != 0;
  }

  long gain(int node) {
    return gains[places[node]];
  }

  long topGain() {
    return gains[1];
  }

  /**
   * Adds the node or changes its gain. It goes ahead of equal gains, which keeps a search local.
   */
  void put(int node, long gain) {
    int place = contains(node) ? places[node] : ++size;
    for (; place > 1 && gains[place / 2] <= gain; place /= 2) {
      set(place, nodes[place / 2], gains[place / 2]);
    }
    sink(place, node, gain);
  }

  int pop() {
    int top = nodes[1];
    size--;
    sink(1, nodes[size + 1], gains[size + 1]);
    places[top] = 0;
    return top;
  }

  void clear() {
    while (size > 0) {
      places[nodes[size--]] = 0;
    }
  }

  private void sink(int from, int node, long gain) {
    int place = from;
    while (place <= size / 2) {
      int child = 2 * place;
      child += child < size && gains[child + 1] > gains[child] ? 1 : 0;
      if (gains[child] <= gain) {
        break;
      }
      set(place, nodes[child], gains[child]);
      place = child;
    }
    set(place, node, gain);
  }

  private void set(int place, int node, long gain) {
    nodes[place] = node;
    gains[place] = gain;
    places[node] = place;
  }
}
