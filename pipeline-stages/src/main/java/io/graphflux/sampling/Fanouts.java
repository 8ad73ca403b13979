package io.graphflux.sampling;

import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * How many in-neighbours each node gets in each layer, for each edge type separately. {@link #ALL}
 * takes all of them and 0 none. Libraries disagree about the order of layers, so the factories name
 * it.
 */
public final class Fanouts {
  /** The fanout that takes every neighbour. */
  public static final int ALL = -1;

  private static final int MAX_LAYERS = 1024;

  private final List<Integer> fromSeeds;
  private final Map<String, Fanouts> byEdgeType;

  private Fanouts(List<Integer> fromSeeds, Map<String, Fanouts> byEdgeType) {
    this.fromSeeds = fromSeeds;
    this.byEdgeType = byEdgeType;
  }

  /** The first number applies to the seeds, as in PyG. */
  public static Fanouts fromSeeds(int... fanouts) {
    return new Fanouts(checked(fanouts), Map.of());
  }

  /** The last number applies to the seeds, as in GraphBolt and on the command line. */
  public static Fanouts fromInput(int... fanouts) {
    return new Fanouts(checked(fanouts).reversed(), Map.of());
  }

  /** These fanouts, with other numbers for one edge type. */
  public Fanouts with(String edgeType, Fanouts fanouts) {
    if (fanouts.layers() != layers()) {
      throw Checks.refuse(
          "Fanouts: \"%s\" has %d layers but the other edge types have %d; give each the same"
              + " number",
          edgeType, fanouts.layers(), layers());
    }
    return new Fanouts(fromSeeds, Ordered.with(byEdgeType, edgeType, fanouts));
  }

  public int layers() {
    return fromSeeds.size();
  }

  /** The fanout of one edge type at {@code hop}, where hop 0 samples for the seeds. */
  public int at(int hop, String edgeType) {
    Fanouts own = byEdgeType.get(edgeType);
    return own == null ? fromSeeds.get(hop) : own.at(hop, edgeType);
  }

  /** The edge types that have numbers of their own. */
  public Set<String> edgeTypes() {
    return byEdgeType.keySet();
  }

  @Override
  public String toString() {
    return "fromSeeds" + fromSeeds + (byEdgeType.isEmpty() ? "" : " with " + byEdgeType);
  }

  private static List<Integer> checked(int[] fanouts) {
    if (fanouts.length == 0 || fanouts.length > MAX_LAYERS) {
      throw Checks.refuse("Fanouts: there are %d layers; give 1 to %d", fanouts.length, MAX_LAYERS);
    }
    for (int fanout : fanouts) {
      if (fanout < ALL) {
        throw Checks.refuse(
            "Fanouts: a fanout is %d; use 0 or more, or -1 for all neighbours", fanout);
      }
    }
    return IntStream.of(fanouts).boxed().toList();
  }
}
