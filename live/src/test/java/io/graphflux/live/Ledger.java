package io.graphflux.live;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.DatasetBuilder;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A typed graph in plain lists, which takes seeded updates and is built anew for every question.
 */
final class Ledger {
  static final List<String> NODE_TYPES = List.of("item", "user");
  static final List<String> EDGE_TYPES =
      List.of("item:near:user", "user:buys:item", "user:knows:user");
  static final List<FeatureKey> KEYS =
      Stream.concat(
              NODE_TYPES.stream().map(type -> FeatureKey.node(type, "feat")),
              EDGE_TYPES.stream().map(type -> FeatureKey.edge(type, "feat")))
          .toList();

  /** Wide enough that rows fill chunks, which merges then shrink. */
  private static final int WIDTH = 512;

  private record Edge(long id, int source, int destination, long time, float weight, float mark) {}

  private final SplittableRandom random;
  private final Map<String, List<Float>> marks = new HashMap<>();
  private final List<Long> births = new ArrayList<>();
  private final Map<String, List<Edge>> edges = new HashMap<>();
  private final Map<String, Long> nextIds = new HashMap<>();
  private long clock = 100;
  private long expiredBefore;
  long version;

  Ledger(long seed) {
    random = new SplittableRandom(seed);
    NODE_TYPES.forEach(type -> marks.put(type, new ArrayList<>()));
    EDGE_TYPES.forEach(type -> edges.put(type, new ArrayList<>()));
    for (int i = 0; i < 30; i++) {
      NODE_TYPES.forEach(type -> setNode(type, marks.get(type).size()));
    }
    for (int i = 0; i < 200; i++) {
      EDGE_TYPES.forEach(this::addEdge);
    }
  }

  Update next() {
    version++;
    int kind = random.nextInt(100);
    String type = EDGE_TYPES.get(random.nextInt(3));
    if (kind < 25) {
      String nodeType = NODE_TYPES.get(random.nextInt(2));
      int count = marks.get(nodeType).size();
      return setNode(nodeType, kind < 4 ? count : random.nextInt(count));
    }
    if (kind < 40 && !edges.get(type).isEmpty()) {
      Edge one = edges.get(type).get(random.nextInt(edges.get(type).size()));
      edges
          .get(type)
          .removeIf(own -> own.source == one.source && own.destination == one.destination);
      return Update.removal("n" + one.source, "n" + one.destination).ofType(type);
    }
    if (kind == 40) {
      expiredBefore = Math.max(expiredBefore, clock - 600);
      edges.values().forEach(list -> list.removeIf(edge -> edge.time < expiredBefore));
      return Update.expiry(expiredBefore);
    }
    return addEdge(type);
  }

  private Update setNode(String type, int node) {
    List<Float> own = marks.get(type);
    Update update = Update.node("n" + node).ofType(type);
    if (node == own.size()) {
      own.add(0f);
    }
    if (type.equals("item") && (node == births.size() || random.nextBoolean())) {
      births.addAll(node == births.size() ? List.of(0L) : List.of());
      births.set(node, random.nextLong(clock));
      update = update.with("timestamp", births.get(node));
    }
    own.set(node, random.nextFloat());
    return update.with("feat", row(own.get(node)));
  }

  private Update addEdge(String type) {
    EdgeType ends = EdgeType.of(type);
    Edge edge =
        new Edge(
            nextIds.merge(type, 1L, Long::sum) - 1,
            anyNode(ends.source()),
            anyNode(ends.destination()),
            clock++ - random.nextInt(50),
            random.nextInt(4),
            random.nextFloat());
    edges.get(type).add(edge);
    return Update.edge("n" + edge.source, "n" + edge.destination)
        .ofType(type)
        .with("timestamp", edge.time)
        .with("weight", edge.weight)
        .with("feat", row(edge.mark));
  }

  /** Low numbers are hubs, with repeated edges. */
  private int anyNode(String type) {
    return random.nextInt(1 + random.nextInt(marks.get(type).size()));
  }

  private static float[] row(float mark) {
    float[] row = new float[WIDTH];
    row[0] = mark;
    row[WIDTH - 1] = -mark;
    return row;
  }

  /** For each edge of a type in {@link #build}, its id in the live graph. */
  long[] liveIds(String type) {
    return edges.get(type).stream().mapToLong(Edge::id).toArray();
  }

  Dataset build() {
    Graph.Builder graph = Graph.builder();
    NODE_TYPES.forEach(type -> graph.nodes(type, marks.get(type).size()));
    FeatureStore features = FeatureStore.empty();
    for (String type : NODE_TYPES) {
      features = features.with(FeatureKey.node(type, "feat"), rows(marks.get(type).stream()));
    }
    Tensor born = Tensor.ofLongs(births.stream().mapToLong(Long::longValue).toArray());
    features = features.with(FeatureKey.node("item", "timestamp"), Feature.of(born));
    for (String type : EDGE_TYPES) {
      List<Edge> own = edges.get(type);
      graph.edges(
          type,
          own.stream().mapToInt(Edge::source).toArray(),
          own.stream().mapToInt(Edge::destination).toArray());
      graph.edgeAttribute(
          type, "timestamp", Tensor.ofLongs(own.stream().mapToLong(Edge::time).toArray()));
      graph.edgeAttribute(
          type,
          "weight",
          Tensor.ofRows(
              own.stream().map(edge -> new float[] {edge.weight}).toArray(float[][]::new)));
      features = features.with(FeatureKey.edge(type, "feat"), rows(own.stream().map(Edge::mark)));
    }
    DatasetBuilder data = Dataset.builder("ledger", graph.build()).features(features);
    marks.forEach(
        (type, own) ->
            data.nodeIds(
                type, IntStream.range(0, own.size()).mapToObj(node -> "n" + node).toList()));
    return data.build();
  }

  private static Feature rows(Stream<Float> marks) {
    return Feature.of(Tensor.ofRows(marks.map(Ledger::row).toArray(float[][]::new)));
  }
}
