package io.graphflux.internal.visibility;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Hash;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Temporal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Refuses training items on which a model could only give a misleading score. */
public final class TrainingChecks {
  /** Among fewer items, as in an example made by hand, a match may be chance. */
  static final int FEWEST = 100;

  private static final int FEWEST_IN_MINORITY = 10;

  private TrainingChecks() {}

  /** {@code graph} is what the sight leaves, on the host; {@code inputs} are a model's features. */
  public static void check(
      ItemSet items, Sight sight, CscGraph graph, Map<FeatureKey, Feature> inputs) {
    Temporal time = sight.time();
    TimeChecks times =
        time == null ? null : new TimeChecks(new Times(graph, time.attribute()), time);
    boolean regression = sight.task() != null && sight.task().data().regression();
    for (String type : items.types()) {
      Listed set = new Listed(0, type, items.columns(type), regression);
      if (Seeded.areGraphs(set.columns()) && set.seeds().columns() == 1) {
        // Whole graphs, for each of which its first node stands.
        Tensor ranges = items.column(type, "nodes");
        IntPredicate filled = row -> ranges.getLong(row, 0) < ranges.getLong(row, 1);
        requireNoLabel(set, set.sample().filter(filled), ranges, inputs);
        continue;
      }
      List<String> ends = HostSeeds.checked(type, set.seeds(), graph).endTypes();
      if (set.columns().containsKey("labels") && ends.size() == 1 && set.seeds().rows() > 0) {
        requireInEdges(graph, type, set.seeds());
        requireNoLabel(set, set.sample(), set.seeds(), inputs);
      }
      if (times != null) {
        times.requireEdges(set, ends);
      }
      if (times != null && ends.size() == 2) {
        times.requireOneClock(set);
      }
    }
    if (times != null
        && sight.task() != null
        && sight.task().isLink()
        && sight.role() == Sight.Role.TRAINING) {
      times.requireScores(sight.task(), 1);
      times.requireScores(sight.task(), 2);
    }
  }

  /** Whether a feature is named as the labels, which no model may learn from. */
  public static boolean isLabel(FeatureKey key) {
    return key.name().matches("(?i)labels?");
  }

  /** Up to {@code most} of {@code count} rows: one from each of as many equal stretches. */
  public static int[] spreadOver(long count, int most) {
    long taken = Math.min(count, most);
    return LongStream.range(0, taken)
        .mapToInt(i -> (int) (i * count / taken + Hash.below(Hash.key(i), count / taken)))
        .toArray();
  }

  private static void requireInEdges(CscGraph graph, String nodeType, Tensor seeds) {
    List<EdgeType> used =
        graph.edgeTypes().stream().filter(type -> graph.edgeCount(type.name()) > 0).toList();
    boolean blind =
        !used.isEmpty() && used.stream().noneMatch(type -> type.destination().equals(nodeType));
    if (!blind && seeds.rows() >= FEWEST) {
      BitSet nodes = new BitSet();
      IntStream.of(seeds.toIntArray()).forEach(nodes::set);
      boolean into = false;
      for (EdgeType type : used) {
        for (long at = 0;
            !into && type.destination().equals(nodeType) && at < seeds.rows();
            at += FEWEST) {
          Tensor some = seeds.slice(at, Math.min(FEWEST, seeds.rows() - at));
          into = IntStream.of(graph.inDegrees(type.name(), some)).anyMatch(degree -> degree > 0);
        }
      }
      for (EdgeType type : into ? List.<EdgeType>of() : used) {
        Rows rows = new Rows(graph.adjacency(type.name()));
        LongStream edges = LongStream.range(0, graph.loaded().edgeCount(type.name()));
        blind |=
            type.source().equals(nodeType) && edges.anyMatch(at -> nodes.get(rows.neighbor(at)));
      }
    }
    if (blind) {
      throw Checks.refuse(
          "no edge leads into the labelled nodes%s, and a model sees only in-edges; add the reverse edges, as import --undirected does",
          Checks.ofType(nodeType));
    }
  }

  /**
   * Tries those of the rows that lack no label. The first column of {@code ids} has their nodes.
   */
  private static void requireNoLabel(
      Listed set, IntStream tried, Tensor ids, Map<FeatureKey, Feature> inputs) {
    Tensor labels = set.columns().get("labels");
    if (labels == null) {
      return;
    }
    IntPredicate known =
        row ->
            IntStream.range(0, labels.columns())
                .noneMatch(i -> Float.isNaN(labels.getFloat(row, i)));
    int[] rows = tried.filter(known).toArray();
    if (ids.columns() == 1 && rows.length > 0) {
      rows = withRareOnes(rows, labels, known);
    }
    int[] nodes = IntStream.of(rows).map(row -> (int) ids.getLong(row, 0)).toArray();
    for (FeatureKey key : inputs.keySet()) {
      if (key.equals(FeatureKey.node(set.type(), key.name()))) {
        requireNoLabel(
            key,
            FeatureRows.read(inputs.get(key), nodes),
            FeatureRows.read(Feature.of(labels), rows));
      }
    }
  }

  /** Adds some rows that lack the usual label, of which a sample may have too few to tell by. */
  private static int[] withRareOnes(int[] rows, Tensor labels, IntPredicate known) {
    double usual =
        IntStream.of(rows)
            .mapToDouble(row -> labels.getFloat(row, 0))
            .sorted()
            .toArray()[rows.length / 2];
    IntStream rare =
        IntStream.range(0, (int) labels.rows())
            .filter(row -> labels.getFloat(row, 0) != usual)
            .filter(known)
            .limit(2 * FEWEST_IN_MINORITY);
    return IntStream.concat(IntStream.of(rows), rare).distinct().toArray();
  }

  private static void requireNoLabel(FeatureKey key, Tensor rows, Tensor labels) {
    int column = isLabel(key) ? 0 : rows.rows() < FEWEST / 2 ? -1 : copyOf(labels, rows);
    if (column >= 0) {
      throw Checks.refuse(
          "column %d of the %s is the label, which a model would only have to read off; leave it out of the features",
          column + 1, key);
    }
  }

  /** A column that repeats a column of labels, or one of a one-hot code of classes; else -1. */
  private static int copyOf(Tensor labels, Tensor rows) {
    // A lone column that tells the class of a few nodes is how examples are made.
    boolean recoded = rows.columns() > 1 || rows.rows() >= 2 * FEWEST;
    Map<Long, Integer> columns = new HashMap<>();
    for (int column = rows.columns() - 1; column >= 0; column--) {
      columns.put(hash(DoubleStream.of(column(rows, column)), recoded), column);
    }
    for (int i = 0; i < labels.columns(); i++) {
      double[] label = column(labels, i);
      Map<Double, Integer> counts = new TreeMap<>();
      DoubleStream.of(label).forEach(value -> counts.merge(value, 1, Integer::sum));
      if (label.length - Collections.max(counts.values()) < FEWEST_IN_MINORITY) {
        continue;
      }
      List<Integer> flags = new ArrayList<>();
      for (double value : counts.keySet()) {
        long flag = hash(DoubleStream.of(label).map(other -> other == value ? 1 : 0), recoded);
        Optional.ofNullable(columns.get(flag)).ifPresent(flags::add);
      }
      Integer copy = columns.get(hash(DoubleStream.of(label), recoded));
      // Where labels hardly repeat, a one-hot code of the nodes is one of their labels too.
      if (copy != null
          || (flags.size() >= counts.size() - 1 && 2 * counts.size() <= label.length)) {
        return copy != null ? copy : flags.getFirst();
      }
      int rescaled = recoded ? inOrderOf(label, rows) : -1;
      if (rescaled >= 0) {
        return rescaled;
      }
    }
    return -1;
  }

  /** A column that only rises with a quantity, in many steps, as in another unit; else -1. */
  private static int inOrderOf(double[] label, Tensor rows) {
    List<Integer> order =
        IntStream.range(0, label.length)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> label[i]))
            .toList();
    for (int column = 0; column < rows.columns(); column++) {
      int steps = 0;
      for (int i = 1; i < label.length && steps >= 0; i++) {
        float step = rows.getFloat(order.get(i), column) - rows.getFloat(order.get(i - 1), column);
        boolean rises = step > 0 && label[order.get(i)] > label[order.get(i - 1)];
        steps = rises ? steps + 1 : step == 0 ? steps : -1;
      }
      if (steps >= FEWEST / 2) {
        return column;
      }
    }
    return -1;
  }

  private static double[] column(Tensor rows, int column) {
    return LongStream.range(0, rows.rows())
        .mapToDouble(row -> rows.getFloat(row, column) + 0.0)
        .toArray();
  }

  /** With {@code recoded}, values that mostly repeat count only by which of them are equal. */
  private static long hash(DoubleStream values, boolean recoded) {
    long[] bits = values.mapToLong(Double::doubleToLongBits).toArray();
    Map<Long, Integer> codes = new HashMap<>();
    LongStream.of(bits).forEach(value -> codes.putIfAbsent(value, codes.size()));
    boolean classes = recoded && 2 * codes.size() <= bits.length;
    return LongStream.of(bits)
        .map(value -> classes ? codes.getOrDefault(value, 0) : value)
        .reduce(0, Hash::of);
  }
}
