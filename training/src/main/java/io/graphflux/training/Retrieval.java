package io.graphflux.training;

import static java.util.Objects.requireNonNull;

import io.graphflux.cache.Float32Feature;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.autograd.Finite;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.EdgeTest;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Transpose;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.HostSeeds;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.TaskSets;
import io.graphflux.internal.visibility.Times;
import io.graphflux.items.ItemSet;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Recall@K and NDCG@K, as means over the sources that have anything relevant. With no such source
 * they are NaN. Not thread-safe.
 */
public final class Retrieval {
  private static final int SCORES_AT_ONCE = 1 << 23;

  private final int k;
  private long sources;
  private double recalls;
  private double gains;

  private Retrieval(int k) {
    this.k = Checks.atLeast("Retrieval", "K", k, 1);
  }

  /** Starts with no sources, and will look at the first {@code k} items of each. */
  public static Retrieval top(int k) {
    return new Retrieval(k);
  }

  /** Adds one source: the items that it was offered, the best first, and those that it wanted. */
  public Retrieval add(int[] offered, int[] relevant) {
    Set<Integer> open =
        IntStream.of(relevant).boxed().collect(Collectors.toCollection(HashSet::new));
    int wanted = open.size();
    double gain = 0;
    for (int place = 0; place < Math.min(k, offered.length); place++) {
      gain += open.remove(offered[place]) ? discount(place) : 0;
    }
    if (wanted > 0) {
      sources++;
      recalls += (double) (wanted - open.size()) / wanted;
      gains +=
          gain / IntStream.range(0, Math.min(k, wanted)).mapToDouble(Retrieval::discount).sum();
    }
    return this;
  }

  /**
   * Adds each source of {@code links}. It is offered the destinations whose rows have the largest
   * dot products with its own, of all that it has no other link to in the graph or the task's sets.
   * Of equals, the lower node comes first.
   *
   * @param rows by node type, a float32 row for each node
   */
  public Retrieval add(Graph graph, ItemSet links, Function<String, Feature> rows) {
    for (String name : links.types()) {
      try (TensorLease lease = new TensorLease()) {
        CscGraph whole = CscGraph.of(graph.snapshot(lease)).host().whole().loaded();
        if (!HostSeeds.checked(name, links.column(name, "seeds"), whole).areLinks()) {
          throw Checks.refuse("Retrieval: the items%s are nodes; give links", Checks.ofType(name));
        }
        EdgeType type = EdgeType.of(name);
        Function<String, Feature> checked =
            nodeType -> checked(rows.apply(nodeType), nodeType, whole);
        Tensor items =
            FeatureRows.copyTo(checked.apply(type.destination()), Device.cpu(), lease)
                .asTensor()
                .orElseThrow();
        add(relevant(links, name), checked.apply(type.source()), items, known(whole, links, type));
      }
    }
    return this;
  }

  /** The share of a source's relevant items that it was offered. */
  public double recall() {
    return recalls / (double) sources;
  }

  /**
   * Their gain, of 1 over the binary logarithm of the rank plus 1, as a share of the best possible.
   */
  public double ndcg() {
    return gains / (double) sources;
  }

  /** The sources that the means are over. */
  public long sourceCount() {
    return sources;
  }

  public int k() {
    return k;
  }

  private void add(
      Map<Integer, Set<Integer>> relevant, Feature from, Tensor items, EdgeTest known) {
    int[] all = relevant.keySet().stream().mapToInt(Integer::intValue).toArray();
    int step = Math.clamp(SCORES_AT_ONCE / Math.max(1, items.rows()), 16, 1024);
    for (int first = 0; first < all.length; first += step) {
      int[] some = Arrays.copyOfRange(all, first, Math.min(all.length, first + step));
      try (TensorLease lease = new TensorLease()) {
        Tensor scores =
            lease.allocate(Device.cpu(), DataType.FLOAT32, some.length, (int) items.rows());
        MathKernels.on(Device.cpu())
            .matmul(FeatureRows.read(from, some), items, Transpose.RIGHT, scores, Write.REPLACE);
        for (int row = 0; row < some.length; row++) {
          int source = some[row];
          Finite.require(scores.slice(row, 1), _ -> "Retrieval: a score of the source " + source);
          Set<Integer> wanted = requireNonNull(relevant.get(source));
          IntPredicate fair =
              item -> wanted.contains(item) || !known.holds(source, item, Times.TIMELESS);
          add(
              best(scores.slice(row, 1).toFloatArray(), fair),
              wanted.stream().mapToInt(Integer::intValue).toArray());
        }
      }
    }
  }

  /** {@code fair} is asked only of an item that would be among the best so far. */
  private int[] best(float[] scores, IntPredicate fair) {
    Comparator<Integer> worstFirst =
        Comparator.<Integer>comparingDouble(item -> scores[item] + 0.0)
            .thenComparing(Comparator.reverseOrder());
    PriorityQueue<Integer> kept = new PriorityQueue<>(worstFirst);
    float bar = Float.NEGATIVE_INFINITY;
    for (int item = 0; item < scores.length; item++) {
      if (scores[item] > bar && fair.test(item)) {
        kept.add(item);
        if (kept.size() > k) {
          kept.remove();
        }
        bar = kept.size() == k ? scores[kept.element()] : bar;
      }
    }
    return kept.stream().sorted(worstFirst.reversed()).mapToInt(Integer::intValue).toArray();
  }

  private static Map<Integer, Set<Integer>> relevant(ItemSet links, String type) {
    int[] ends = links.column(type, "seeds").toIntArray();
    Tensor labels = links.columns(type).get("labels");
    Map<Integer, Set<Integer>> relevant = new TreeMap<>();
    for (int row = 0; row < ends.length / 2; row++) {
      if (labels == null || labels.getFloat(row, 0) != 0) {
        relevant.computeIfAbsent(ends[2 * row], _ -> new HashSet<>()).add(ends[2 * row + 1]);
      }
    }
    return relevant;
  }

  /** A node is not offered to itself either. */
  private static EdgeTest known(CscGraph graph, ItemSet links, EdgeType type) {
    Rows rows = new Rows(graph.adjacency(type.name()));
    EdgeTest edges = (source, item, _) -> rows.contains(item, source);
    TaskSets task = Sight.stated(links).forTask(graph, true).task();
    EdgeTest listed =
        task == null ? edges : task.known(null, 0, TaskSets.SPLITS).ofType(type.name());
    boolean oneType = type.source().equals(type.destination());
    return (source, item, time) ->
        (oneType && source == item)
            || edges.holds(source, item, time)
            || listed.holds(source, item, time);
  }

  private static Feature checked(Feature rows, String nodeType, CscGraph graph) {
    graph.requireRows(FeatureKey.node(nodeType, Model.OUTPUT), rows.rows());
    return Float32Feature.of(rows);
  }

  private static double discount(int place) {
    return StrictMath.log(2) / StrictMath.log(place + 2);
  }
}
