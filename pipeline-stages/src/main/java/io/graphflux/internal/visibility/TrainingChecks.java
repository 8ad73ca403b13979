package io.graphflux.internal.visibility;

import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Checks;
import io.graphflux.internal.Hash;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.features.FeatureChecks;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Refuses labelled nodes on which a model could only give a misleading score. */
public final class TrainingChecks {
  /** Among fewer nodes, as in an example made by hand, a match may be chance. */
  private static final int FEWEST_NODES = 100;

  private static final int FEWEST_IN_MINORITY = 10;
  private static final int MOST_NODES_READ = 1024;

  private TrainingChecks() {}

  /** Checks the labelled nodes among {@code items}. {@code inputs} are the features of a model. */
  public static void check(ItemSet items, Graph graph, Map<FeatureKey, Feature> inputs) {
    for (String type : items.types()) {
      Tensor seeds = items.column(type, "seeds");
      Tensor labels = items.columns(type).get("labels");
      if (labels != null && seeds.columns() == 1 && seeds.rows() > 0) {
        try (TensorLease lease = new TensorLease()) {
          FeatureChecks.requireIdsInRange(
              "the seeds" + Checks.ofType(type), seeds, graph.nodeCount(type));
          requireInEdges(CscGraph.of(graph).host(), type, seeds);
          Tensor rows = Tensor.of(spreadOver(seeds.rows(), MOST_NODES_READ));
          int[] nodes = RowKernels.select(seeds, rows, lease).toIntArray();
          inputs.forEach(
              (key, feature) -> {
                if (key.domain() == FeatureKey.Domain.NODE && key.type().equals(type)) {
                  requireNoLabel(
                      key,
                      FeatureStore.empty().with(key, feature).read(key, nodes),
                      RowKernels.select(labels, rows, lease));
                }
              });
        }
      }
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
    if (!blind && graph.remote() == null && seeds.rows() >= FEWEST_NODES) {
      BitSet nodes = new BitSet();
      IntStream.of(seeds.toIntArray()).forEach(nodes::set);
      blind =
          used.stream()
                  .filter(type -> type.destination().equals(nodeType))
                  .map(type -> new Rows(graph.adjacency(type.name())))
                  .noneMatch(
                      rows -> nodes.stream().anyMatch(node -> rows.end(node) > rows.start(node)))
              && used.stream()
                  .filter(type -> type.source().equals(nodeType))
                  .map(type -> graph.adjacency(type.name()).indices())
                  .anyMatch(
                      sources ->
                          LongStream.range(0, sources.rows())
                              .anyMatch(at -> nodes.get((int) sources.getLong(at, 0))));
    }
    if (blind) {
      throw Checks.refuse(
          "no edge leads into the labelled nodes%s, and a model sees only in-edges; add the reverse edges, as import --undirected does",
          Checks.ofType(nodeType));
    }
  }

  private static void requireNoLabel(FeatureKey key, Tensor rows, Tensor labels) {
    int column = isLabel(key) ? 0 : rows.rows() < FEWEST_NODES ? -1 : copyOf(labels, rows);
    if (column >= 0) {
      throw Checks.refuse(
          "column %d of the %s is the label, which a model would only have to read off; leave it out of the features",
          column + 1, key);
    }
  }

  /** A column that repeats a column of labels, or one of a one-hot code of classes; else -1. */
  private static int copyOf(Tensor labels, Tensor rows) {
    Map<Long, Integer> columns = new HashMap<>();
    for (int column = rows.columns() - 1; column >= 0; column--) {
      columns.put(hash(DoubleStream.of(column(rows, column))), column);
    }
    for (int i = 0; i < labels.columns(); i++) {
      double[] label = column(labels, i);
      Map<Double, Long> counts =
          DoubleStream.of(label)
              .boxed()
              .collect(Collectors.groupingBy(value -> value, TreeMap::new, Collectors.counting()));
      if (label.length - Collections.max(counts.values()) >= FEWEST_IN_MINORITY) {
        List<Integer> flags =
            counts.keySet().stream()
                .map(
                    value ->
                        columns.get(
                            hash(DoubleStream.of(label).map(other -> other == value ? 1 : 0))))
                .filter(Objects::nonNull)
                .toList();
        int copy =
            columns.getOrDefault(
                hash(DoubleStream.of(label)),
                flags.size() >= counts.size() - 1 ? flags.getFirst() : -1);
        if (copy >= 0) {
          return copy;
        }
      }
    }
    return -1;
  }

  private static double[] column(Tensor rows, int column) {
    return LongStream.range(0, rows.rows())
        .mapToDouble(row -> rows.getFloat(row, column) + 0.0)
        .toArray();
  }

  private static long hash(DoubleStream values) {
    return values.mapToLong(Double::doubleToLongBits).reduce(0, Hash::of);
  }
}
