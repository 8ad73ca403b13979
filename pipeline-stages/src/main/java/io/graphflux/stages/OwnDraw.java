package io.graphflux.stages;

import io.graphflux.errors.Checks;
import io.graphflux.graph.Neighbors;
import io.graphflux.internal.Hash;
import io.graphflux.internal.graph.CscRows;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.sampling.Sampler;
import java.util.function.IntToLongFunction;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Asks a user's chooser about one edge type in one layer, and checks its answers. */
final class OwnDraw implements Draw.Own {
  private final Sampler.Own own;
  private final boolean repeats;
  private final CscRows rows;
  private final Draw.Independent keys;
  private long[] taken = new long[1];

  OwnDraw(Sampler.Own own, boolean repeats, CscRows rows, Draw.Independent keys) {
    this.own = own;
    this.repeats = repeats;
    this.rows = rows;
    this.keys = keys;
  }

  @Override
  public int[] choose(int node, int tree, int count, IntToLongFunction positions, int most) {
    Neighbors edges = rows.some(node, count, positions);
    return checked(
        own.chooser().choose(edges, most, new Draws(keys.keyOf(node, tree))), edges, most);
  }

  /** A copy, which a chooser that shares its array between threads cannot change afterwards. */
  private int[] checked(int @Nullable [] answer, Neighbors edges, int most) {
    if (answer == null || answer.length > most) {
      String given = answer == null ? "null" : answer.length + " edges";
      throw refuse(given, edges, "return an array of at most " + most);
    }
    int[] picks = answer.clone();
    if (edges.count() >>> 6 >= taken.length) {
      taken = new long[2 * (edges.count() >>> 6)];
    }
    for (int pick : picks) {
      if (pick < 0 || pick >= edges.count()) {
        String range = Checks.range(edges.count());
        throw refuse("the edge " + pick, edges, "return numbers in " + range + ", not ids");
      }
      if (!repeats && (taken[pick >>> 6] >>> pick & 1) != 0) {
        throw refuse("the edge " + pick + " twice", edges, "add withReplacement() to allow that");
      }
      taken[pick >>> 6] |= 1L << pick;
    }
    for (int pick : picks) {
      taken[pick >>> 6] = 0;
    }
    return picks;
  }

  private IllegalArgumentException refuse(String given, Neighbors edges, String remedy) {
    return Checks.refuse("the chooser \"%s\" gave %s of %s; %s", own.name(), given, edges, remedy);
  }

  /** The draws under one key, in turn. {@code nextInt} is the built-in samplers' too. */
  private static final class Draws implements RandomGenerator {
    private final long key;
    private long drawn;

    Draws(long key) {
      this.key = key;
    }

    @Override
    public long nextLong() {
      return Hash.of(key, drawn++);
    }

    @Override
    public int nextInt(int bound) {
      return (int) Hash.below(nextLong(), Checks.atLeast("nextInt", "the bound", bound, 1));
    }
  }
}
