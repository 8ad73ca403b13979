package io.graphflux.internal.cpu;

import io.graphflux.internal.Hash;

/** Draws the destinations of negative links. */
record NegativeSampler(Rows rows, int nodeCount, boolean byDegree, boolean trueOnly) {
  /** After this many draws that hit an edge, the remaining nodes are counted instead. */
  private static final int TRIES = 64;

  /** The destination for one row, or -1 if there is none. */
  int draw(int source, int positive, long key) {
    long total = byDegree ? rows.start(nodeCount) : nodeCount;
    for (int attempt = 0; attempt < TRIES; attempt++) {
      long ticket = Hash.below(Hash.of(key, attempt), total);
      int node = byDegree ? rows.rowHolding(ticket) : (int) ticket;
      if (!trueOnly || isNegative(source, positive, node)) {
        return node;
      }
    }
    long allowed = 0;
    for (int node = 0; node < nodeCount; node++) {
      allowed += tickets(source, positive, node);
    }
    long ticket = Hash.below(Hash.of(key, TRIES), allowed);
    for (int node = 0; allowed > 0 && node < nodeCount; node++) {
      ticket -= tickets(source, positive, node);
      if (ticket < 0) {
        return node;
      }
    }
    return -1;
  }

  private long tickets(int source, int positive, int node) {
    if (!isNegative(source, positive, node)) {
      return 0;
    }
    return byDegree ? rows.end(node) - rows.start(node) : 1;
  }

  private boolean isNegative(int source, int positive, int node) {
    return node != positive && !rows.contains(node, source);
  }
}
