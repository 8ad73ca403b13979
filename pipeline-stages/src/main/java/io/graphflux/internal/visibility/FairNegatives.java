package io.graphflux.internal.visibility;

import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Hash;
import io.graphflux.internal.Permutation;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.EdgeTest;
import io.graphflux.sampling.Negatives;
import java.util.function.IntPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Draws the negatives that depend on more than the graph: on the seeds' times, or on the links that
 * only a task's sets list. They are few, so this runs on the host, whatever the batch's device.
 */
public final class FairNegatives {
  private final int count;
  private final boolean heldOut;
  private final Destinations destinations;
  private final @Nullable EdgeTest known;

  /** {@code graph} is what the seeds may see, on the host, and {@code edges} are those of it. */
  public FairNegatives(
      Sight sight, CscGraph graph, String type, Negatives options, EdgeTest edges) {
    count = options.perPositive();
    heldOut = sight.role() == Sight.Role.HELD_OUT;
    Times times = Times.of(graph, sight.time());
    destinations = Destinations.of(times, EdgeType.of(type), options.byDegree());
    known = heldOut || options.noEdges() ? knownLinks(sight, times, type, edges) : null;
  }

  public static boolean areNeeded(Sight sight, Negatives options) {
    return sight.time() != null
        || sight.role() == Sight.Role.HELD_OUT
        || (sight.role() == Sight.Role.UNKNOWN && sight.task() != null && options.noEdges());
  }

  /**
   * The destinations for one link. A held-out link to a node that is not known to exist yet gets
   * none, since that alone would tell it from every negative.
   */
  public int[] draw(int source, int positive, long time, long key) {
    IntPredicate fair =
        node -> known == null || (node != positive && !known.holds(source, node, time));
    if (heldOut) {
      boolean exists = destinations.since().applyAsLong(positive) <= time;
      return shuffled(time, key).filter(fair).distinct().limit(exists ? count : 0).toArray();
    }
    return IntStream.range(0, count)
        .map(draw -> shuffled(time, Hash.of(key, draw)).filter(fair).findFirst().orElse(-1))
        .takeWhile(node -> node >= 0)
        .toArray();
  }

  private IntStream shuffled(long time, long key) {
    long tickets = destinations.countAt().applyAsLong(time);
    Permutation order = new Permutation(tickets, key);
    return LongStream.range(0, tickets).map(order::apply).mapToInt(destinations.node());
  }

  /**
   * Where links recur, a pair is one only at its own times: were it never a negative, a model could
   * tell the pairs that ever occur. For the same reason, training must not avoid held-out links.
   */
  private static EdgeTest knownLinks(Sight sight, Times all, String type, EdgeTest edges) {
    Times times = all.recur(type, sight.task()) ? all : Times.of(all.graph(), null);
    EdgeTest edge = times.name() == null ? edges : atTheirTimes(times, type);
    TaskSets task = sight.task();
    if (task == null) {
      return edge;
    }
    EdgeTest training = task.known(times.name(), 0, 1).ofType(type);
    EdgeTest later = task.known(times.name(), 1, TaskSets.SPLITS).ofType(type);
    boolean avoidsLater = sight.role() != Sight.Role.TRAINING;
    return (source, node, time) ->
        training.holds(source, node, time)
            || (later.holds(source, node, time) ? avoidsLater : edge.holds(source, node, time));
  }

  private static EdgeTest atTheirTimes(Times times, String type) {
    Rows rows = new Rows(times.graph().adjacency(type));
    LongUnaryOperator edgeTime = times.ofEdges(type);
    return (source, node, time) ->
        rows.positions(node, source)
            .map(edgeTime)
            .anyMatch(own -> own == time || own == Times.TIMELESS);
  }
}
