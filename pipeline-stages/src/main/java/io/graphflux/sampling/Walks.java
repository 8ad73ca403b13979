package io.graphflux.sampling;

import io.graphflux.errors.Checks;
import java.util.List;

/**
 * Random walks that follow edges from source to destination.
 *
 * @param path empty for the graph's only edge type
 */
public record Walks(int steps, List<String> path, double p, double q) {
  public Walks {
    Checks.atLeast("randomWalks", "the number of steps", steps, 1);
    if (!(p >= 1e-3 && p <= 1e3 && q >= 1e-3 && q <= 1e3)) {
      throw Checks.refuse("randomWalks: p is %s and q is %s; use values from 0.001 to 1000", p, q);
    }
    path = List.copyOf(path);
  }

  /** Walks of {@code steps} uniform steps, in a graph with one edge type. */
  public static Walks of(int steps) {
    return new Walks(steps, List.of(), 1, 1);
  }

  /** Takes these edge types in turn, starting over until the walk has its steps. */
  public Walks along(String... edgeTypes) {
    return new Walks(steps, List.of(edgeTypes), p, q);
  }

  /**
   * node2vec's second-order walk, along one edge type. Going back has weight {@code 1/p}, a node
   * that the previous one also links to has 1, and any other {@code 1/q}.
   */
  public Walks node2vec(double p, double q) {
    return new Walks(steps, path, p, q);
  }
}
