package io.graphflux.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.dataset.Task;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** An untyped data set for one machine, and the same as shuffled frames with ids of their own. */
record Twin(
    Graph graph, FeatureStore features, Map<String, ItemSet> splits, int classCount, long[] edges) {
  /** The edges are numbered, and the splits ordered, as Spark does it. */
  static Twin of(io.graphflux.dataset.Dataset data) {
    Adjacency csc = CscGraph.of(data.graph()).adjacency("");
    int[] indptr = csc.indptr().toIntArray();
    int[] sources = csc.indices().toIntArray();
    int count = csc.destinationCount();
    int[] destinations =
        IntStream.range(0, count)
            .flatMap(node -> IntStream.range(indptr[node], indptr[node + 1]).map(_ -> node))
            .toArray();
    Task task = data.task();
    return new Twin(
        Graph.of(count, sources, destinations),
        FeatureStore.empty()
            .with(
                FeatureKey.node("feat"),
                Feature.of(
                    data.features()
                        .read(FeatureKey.node("feat"), IntStream.range(0, count).toArray()))),
        Map.of(
            "train",
            sorted(task.train()),
            "validation",
            sorted(task.validation()),
            "test",
            sorted(task.test())),
        task.classCount(),
        IntStream.range(0, sources.length)
            .mapToLong(edge -> (long) sources[edge] << 32 | destinations[edge])
            .toArray());
  }

  static String idOf(long node) {
    return "né " + (1_000_000 + 7 * node);
  }

  Dataset<Row> nodes(SparkSession spark) {
    Map<Integer, String> names = new HashMap<>();
    Map<Integer, Integer> labels = new HashMap<>();
    splits.forEach(
        (name, set) -> {
          int[] seeds = set.column("", "seeds").toIntArray();
          int[] classes = set.column("", "labels").toIntArray();
          for (int i = 0; i < seeds.length; i++) {
            names.put(seeds[i], name);
            labels.put(seeds[i], classes[i]);
          }
        });
    return frame(
        spark,
        "id string, feat array<float>, label int, split string",
        IntStream.range(0, graph.nodeCount(""))
            .mapToObj(
                node ->
                    RowFactory.create(
                        idOf(node),
                        features.read(FeatureKey.node("feat"), node).toFloatArray(),
                        labels.get(node),
                        names.get(node))));
  }

  Dataset<Row> edges(SparkSession spark) {
    return frame(
        spark,
        "src string, dst string",
        LongStream.of(edges)
            .mapToObj(
                edge -> RowFactory.create(idOf(edge >>> 32), idOf(edge & Integer.MAX_VALUE))));
  }

  Model.Builder model() {
    return Model.builder(graph, features, new Objective.Classes(classCount));
  }

  /** One machine's view of a rank's items. */
  Shard shard(int rank, int worldSize) {
    return new Local(graph, features, splits, rank, worldSize);
  }

  /**
   * The largest difference between a frame of embeddings and those that {@code model} gives here.
   */
  double distance(Model model, Dataset<Row> embeddings) {
    Map<String, List<Float>> given =
        embeddings.collectAsList().stream()
            .collect(Collectors.toMap(row -> row.getString(0), row -> row.<Float>getList(1)));
    assertThat(given).hasSize(graph.nodeCount(""));
    double largest = 0;
    try (Lease lease = Lease.open()) {
      FeatureStore own = model.embed(graph, features, Device.cpu(), lease);
      for (int node = 0; node < given.size(); node++) {
        float[] expected = own.read(FeatureKey.node(Model.OUTPUT), node).toFloatArray();
        List<Float> row = given.get(idOf(node));
        assertThat(row).hasSize(expected.length);
        for (int i = 0; i < expected.length; i++) {
          largest = Math.max(largest, Math.abs(expected[i] - row.get(i)));
        }
      }
    }
    return largest;
  }

  static Dataset<Row> frame(SparkSession spark, String schema, Stream<Row> rows) {
    List<Row> shuffled = new ArrayList<>(rows.toList());
    Collections.shuffle(shuffled, new Random(1));
    return spark.createDataFrame(
        JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(shuffled, 2),
        StructType.fromDDL(schema));
  }

  private static ItemSet sorted(ItemSet set) {
    int[] seeds = set.column("", "seeds").toIntArray();
    int[] labels = set.column("", "labels").toIntArray();
    List<Integer> order =
        IntStream.range(0, seeds.length)
            .boxed()
            .sorted(Comparator.comparingInt(i -> seeds[i]))
            .toList();
    return ItemSet.builder()
        .add(
            "",
            Map.of(
                "seeds",
                Tensor.of(order.stream().mapToInt(i -> seeds[i]).toArray()),
                "labels",
                Tensor.of(order.stream().mapToInt(i -> labels[i]).toArray())))
        .build();
  }

  private record Local(
      Graph graph, FeatureStore features, Map<String, ItemSet> splits, int rank, int worldSize)
      implements Shard {
    @Override
    public Items items(String split) {
      return Items.of(splits.get(split)).shard(rank, worldSize);
    }
  }
}
