package io.graphflux.internal.visibility;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Checks;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.features.TableFeature;
import io.graphflux.internal.graph.Adjacency;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.Elements;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.sampling.GraphTables;
import io.graphflux.internal.sampling.TemporalOptions;
import io.graphflux.internal.store.FeatureRows;
import io.graphflux.sampling.Temporal;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the times of seeds, nodes and edges are. */
public final class Times {
  /** The time of what has none, and so is always there. */
  public static final long TIMELESS = Long.MIN_VALUE;

  /** The names under which times are found without being asked for. */
  public static final List<String> NAMES = List.of("timestamp", "time");

  private record Key(String name) {}

  private Times() {}

  /**
   * The bound that items with these columns imply. "time" may be a duration, if the graph has none.
   */
  static @Nullable TemporalOptions namedBy(Collection<Map<String, Tensor>> items, Graph graph) {
    for (String column : NAMES) {
      if (items.stream().anyMatch(columns -> columns.containsKey(column))) {
        return Stream.concat(Stream.of(column), NAMES.stream())
            .filter(name -> keys(graph).anyMatch(key -> key.name().equals(name)))
            .findFirst()
            .or(() -> Optional.of(column).filter(NAMES.getFirst()::equals))
            .map(name -> (TemporalOptions) Temporal.before(name))
            .orElse(null);
      }
    }
    return null;
  }

  /** The column with the seeds' times for the attribute {@code name}. */
  public static Optional<Tensor> column(Map<String, Tensor> columns, String name) {
    return Stream.concat(Stream.of(name), NAMES.stream())
        .filter(columns::containsKey)
        .findFirst()
        .map(columns::get);
  }

  /**
   * The graph with all its times as attributes: also those that its data set lists as features, and
   * those that reverse edges have from the edges that they mirror.
   */
  static CscGraph complete(CscGraph host, String name) {
    return host.derived(
        new Key(name),
        CscGraph.class,
        () -> {
          CscGraph graph = host;
          for (FeatureKey key : keys(host).filter(key -> key.name().equals(name)).toList()) {
            if (!graph.attributes().containsKey(key)) {
              Feature feature = Origin.of(host).orElseThrow().contents().features().get(key);
              graph =
                  graph.withAttribute(
                      key,
                      ((TableFeature) FeatureRows.copyTo(feature, Device.cpu(), host.lease()))
                          .table());
            }
          }
          for (EdgeType type : host.edgeTypes()) {
            FeatureKey timed = FeatureKey.edge(type.name(), name);
            for (String mirror :
                graph.attributes().containsKey(timed)
                    ? Mirrors.of(host, type.name())
                    : List.<String>of()) {
              if (!graph.attributes().containsKey(FeatureKey.edge(mirror, name))) {
                graph =
                    graph.withAttribute(
                        FeatureKey.edge(mirror, name), mirrored(graph, timed, mirror));
              }
            }
          }
          return graph;
        });
  }

  /** The time of each node or edge, by its id. */
  public static LongUnaryOperator reader(CscGraph graph, FeatureKey key) {
    Tensor times = graph.attributes().get(key);
    if (times == null) {
      return _ -> TIMELESS;
    }
    MemorySegment memory = GraphTables.single(key.toString(), times).segment();
    return id -> {
      try {
        return Elements.getLong(memory, times.dataType(), id);
      } catch (IllegalArgumentException e) {
        throw Checks.refuse(
            "%s is no time: %s, so store times in a smaller unit", key, e.getMessage());
      }
    };
  }

  /** The first time that is after all those of a complete graph. */
  public static long end(CscGraph graph, String name) {
    return graph.attributes().entrySet().stream()
            .filter(table -> table.getKey().name().equals(name))
            .flatMapToLong(
                table ->
                    LongStream.range(0, table.getValue().rows()).map(reader(graph, table.getKey())))
            .max()
            .orElse(0)
        + 1;
  }

  static Stream<FeatureKey> keys(Graph graph) {
    return Stream.concat(
        CscGraph.of(graph).attributes().keySet().stream(),
        Origin.of(graph).stream().flatMap(origin -> origin.contents().features().keys().stream()));
  }

  /** Repeated edges pair up in the order of time. One that mirrors nothing stays timeless. */
  private static Tensor mirrored(CscGraph graph, FeatureKey timed, String mirror) {
    Adjacency forward = graph.whole().adjacency(timed.type());
    Adjacency backward = graph.whole().adjacency(mirror);
    Tensor times =
        graph.lease().allocateTable(Device.cpu(), DataType.INT64, backward.edgeCount(), 1);
    LongUnaryOperator timeAt = reader(graph, timed).compose(new Ids(forward.edgeIds())::get);
    Rows originals = new Rows(forward);
    Rows rows = new Rows(backward);
    for (int node = 0; node < backward.destinationCount(); node++) {
      for (long at = rows.start(node); at < rows.end(node); ) {
        int source = rows.neighbor(at);
        long[] known = originals.positions(source, node).map(timeAt).sorted().toArray();
        for (int i = 0; at < rows.end(node) && rows.neighbor(at) == source; at++, i++) {
          times.setLong(
              backward.edgeIds().getLong(at, 0),
              0,
              known.length == 0 ? TIMELESS : known[Math.min(i, known.length - 1)]);
        }
      }
    }
    return times;
  }
}
