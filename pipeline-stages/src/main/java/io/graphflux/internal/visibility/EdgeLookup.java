package io.graphflux.internal.visibility;

import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.EdgeTest;
import io.graphflux.internal.graph.Excerpt;
import io.graphflux.internal.graph.StoredEdges;
import io.graphflux.internal.memory.TensorLease;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Runs work that asks whether edges exist, with few requests if the graph is on a store. */
public final class EdgeLookup implements EdgeTest {
  /** After so many, a source is linked to most nodes, and all their rows are needed anyway. */
  private static final int MOST_ROUNDS = 32;

  private final Excerpt known;
  private final Rows rows;
  private final IntStream.Builder missing = IntStream.builder();

  private EdgeLookup(Excerpt known) {
    this.known = known;
    rows = new Rows(known.edges());
  }

  /**
   * The result of {@code work}, whose test ignores times. On a store it is run again, with the rows
   * that it asked for, until it asks for no more; so it must have no other effect.
   */
  public static <T> T run(CscGraph host, String edgeType, Function<EdgeTest, T> work) {
    StoredEdges stored = host.stored();
    if (stored != null) {
      try (TensorLease scratch = new TensorLease()) {
        Excerpt.Memory memory = Excerpt.Memory.of(scratch);
        Excerpt known = stored.inEdges(edgeType, new int[0], memory);
        for (int round = 0; round < MOST_ROUNDS; round++) {
          EdgeLookup lookup = new EdgeLookup(known);
          T result = work.apply(lookup);
          int[] missing = lookup.missing.build().toArray();
          if (missing.length == 0) {
            return result;
          }
          known = Excerpt.join(List.of(known, stored.inEdges(edgeType, missing, memory)), memory);
        }
      }
    }
    Rows all = new Rows(host.adjacency(edgeType));
    return work.apply((source, destination, _) -> all.contains(destination, source));
  }

  @Override
  public boolean holds(int source, int destination, long time) {
    int row = known.rowOf(destination);
    if (row < 0) {
      missing.add(destination);
    }
    return row >= 0 && rows.contains(row, source);
  }
}
