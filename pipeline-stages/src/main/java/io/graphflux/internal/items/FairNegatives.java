package io.graphflux.internal.items;

import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Hash;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.visibility.Links;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.TaskSets;
import io.graphflux.internal.visibility.Times;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Draws the negatives that depend on more than the graph: on the seeds' times, or on the links that
 * only a task's sets list. They are few, so this runs on the host, whatever the batch's device.
 */
final class FairNegatives {
  private interface LinkTest {
    boolean holds(int source, int destination);
  }

  private final int count;
  private final boolean heldOut;
  private final Destinations destinations;
  private final @Nullable LinkTest known;

  /** {@code graph} is what the seeds may see, on the host. */
  FairNegatives(Sight sight, CscGraph graph, String type, NegativeOptions options) {
    count = options.perPositive();
    heldOut = sight.role() == Sight.Role.HELD_OUT;
    destinations =
        Destinations.of(Times.of(graph, sight.time()), EdgeType.of(type), options.byDegree());
    known =
        heldOut || options.noEdges()
            ? knownLinks(sight, new Rows(graph.adjacency(type)), type)
            : null;
  }

  static boolean areNeeded(Sight sight, NegativeOptions options) {
    return sight.time() != null
        || sight.role() == Sight.Role.HELD_OUT
        || (sight.role() == Sight.Role.UNKNOWN && sight.task() != null && options.noEdges());
  }

  /**
   * The destinations for one link. A held-out link to a node that is not known to exist yet gets
   * none, since that alone would tell it from every negative.
   */
  int[] draw(int source, int positive, long time, long key) {
    IntPredicate fair = node -> known == null || (node != positive && !known.holds(source, node));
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

  /** Training must not avoid the held-out links: never being a negative would single them out. */
  private static LinkTest knownLinks(Sight sight, Rows edges, String type) {
    TaskSets task = sight.task();
    if (task == null) {
      return (source, node) -> edges.contains(node, source);
    }
    Links training = task.known(type, 0, 1);
    Links later = task.known(type, 1, TaskSets.SPLITS);
    boolean avoidsLater = sight.role() != Sight.Role.TRAINING;
    return (source, node) ->
        training.contains(source, node)
            || (later.contains(source, node) ? avoidsLater : edges.contains(node, source));
  }
}
