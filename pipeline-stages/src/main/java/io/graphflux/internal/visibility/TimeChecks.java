package io.graphflux.internal.visibility;

import static io.graphflux.features.FeatureKey.Domain.EDGE;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Neighbors;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.Temporal;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Refuses times under which training would see its own answers, or nothing, or score nothing. */
record TimeChecks(Times times, Temporal bound) {
  static boolean nearlyAll(long some, long all) {
    return 10 * some > 9 * all;
  }

  /** Seeds that have edges up to their time must not lose them all to strictness or a window. */
  void requireEdges(Listed items, List<String> ends) {
    Temporal widest = Temporal.before(bound.attribute()).inclusive(ends.size() == 1);
    BitSet had = seeAnEdge(items, ends, widest);
    BitSet lost = (BitSet) had.clone();
    lost.andNot(seeAnEdge(items, ends, bound));
    if (had.cardinality() >= TrainingChecks.FEWEST
        && nearlyAll(lost.cardinality(), had.cardinality())) {
      throw Checks.refuse(
          "nearly all seeds%s see no edge %s; widen the time window if there is one, or let nodes see the edges at their own time, with --equal-times, Temporal's inclusive() or equal_times=True",
          Checks.ofType(items.type()), bound);
    }
  }

  /** By place in the items' sample. */
  private BitSet seeAnEdge(Listed items, List<String> ends, Temporal limit) {
    int[] rows = items.sample().toArray();
    BitSet seeing = new BitSet();
    for (EdgeType type : times.graph().edgeTypes()) {
      for (int end = 0; end < ends.size(); end++) {
        if (type.destination().equals(ends.get(end))) {
          int column = end;
          long[] nodes =
              IntStream.of(rows).mapToLong(row -> items.seeds().getLong(row, column)).toArray();
          List<Neighbors> all = times.graph().inEdges(type.name(), Tensor.ofLongs(nodes));
          for (int i = 0; i < rows.length; i++) {
            seeing.set(
                i,
                seeing.get(i)
                    || hasOne(all.get(i), times.ofItems(items).applyAsLong(rows[i]), limit));
          }
        }
      }
    }
    return seeing;
  }

  private boolean hasOne(Neighbors edges, long time, Temporal limit) {
    if (!GraphTables.isTimed(times.graph(), edges.type(), bound.attribute())) {
      return edges.count() > 0;
    }
    LongUnaryOperator born = times.ofNodes(edges.type().source());
    return IntStream.range(0, edges.count())
        .mapToLong(
            edge ->
                Math.max(
                    edges.getLong(bound.attribute(), edge), born.applyAsLong(edges.source(edge))))
        .anyMatch(
            own ->
                own >= limit.earliest(time)
                    && (own < time || (own == time && limit.includesEqual())));
  }

  /** Only equal times hide a link from itself. A reverse in its own type may be a mere reply. */
  void requireOneClock(Listed links) {
    int[] rows = links.sample().filter(links::isPositive).toArray();
    LongUnaryOperator linkTime = times.ofItems(links);
    List<String> mirrors = Mirrors.of(times.graph(), links.type());
    for (EdgeType edges : times.graph().edgeTypes()) {
      String type = edges.name();
      boolean reversed = !type.equals(links.type());
      if (times.table(EDGE, type) == null || (reversed && !mirrors.contains(type))) {
        continue;
      }
      long early = 0;
      for (int row : rows) {
        long time = linkTime.applyAsLong(row);
        LongStream copies =
            times.positions(type, links.key(row, reversed)).map(times.ofEdges(type));
        early += copies.filter(own -> own <= time).max().orElse(time) < time ? 1 : 0;
      }
      if (rows.length >= TrainingChecks.FEWEST && nearlyAll(early, rows.length)) {
        throw Checks.refuse(
            "nearly all training links%s have an earlier edge%s and none at their own time, so they would see themselves; give each link an edge with exactly its time, or use --ignore-times or ItemSet.ignoringTimes()",
            Checks.ofType(links.type()), Checks.ofType(type));
      }
    }
  }

  /** Some tenth of a held-out set must get negatives. */
  void requireScores(TaskSets task, int split) {
    Sight sight = new Sight(task, Sight.Role.HELD_OUT, bound, false);
    ItemSet set = task.set(split);
    long all = 0;
    long unscored = 0;
    for (String type : set.types()) {
      Listed links = new Listed(split, type, set.columns(type), task.data().regression());
      if (!links.columns().containsKey("labels")) {
        CscGraph graph = times.graph().loaded();
        FairNegatives negatives =
            EdgeLookup.run(
                graph,
                type,
                edges ->
                    new FairNegatives(sight, graph, type, new Negatives(1, false, true), edges));
        for (int row : links.sample().toArray()) {
          long key = links.key(row, false);
          long time = times.ofItems(links).applyAsLong(row);
          unscored += negatives.draw((int) key, (int) (key >> 32), time, 0).length == 0 ? 1 : 0;
          all++;
        }
      }
    }
    if (nearlyAll(unscored, all)) {
      throw Checks.refuse(
          "nearly no held-out link could be scored, because they lead to nodes with no time and no earlier edge, or have no true negative; give those nodes the time from which they exist, as a time column of their table, or use --ignore-times or ItemSet.ignoringTimes()");
    }
  }
}
