package io.graphflux.internal.visibility;

import static io.graphflux.features.FeatureKey.Domain.EDGE;
import static io.graphflux.features.FeatureKey.Domain.NODE;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Hash;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.CscRows;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Elements;
import io.graphflux.internal.memory.Ids;
import io.graphflux.sampling.Temporal;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The times of a graph on the host.
 *
 * @param name their attribute, or several with commas between them; null makes everything timeless
 * @param unmatched by mirror, edges whose repeats it lists in other rows, so that its own are
 *     guessed
 */
public record Times(CscGraph graph, @Nullable String name, Map<String, String> unmatched) {
  /** The time of what has none, and so is always there. */
  public static final long TIMELESS = Long.MIN_VALUE;

  private static final int LINKS_TRIED = 1024;

  Times(CscGraph graph, @Nullable String name) {
    this(graph, name, Map.of());
  }

  /**
   * The times on a graph that has them all as attributes: also those that its data set lists as
   * features, and those that reverse edges have from the edges that they mirror.
   */
  public static Times of(CscGraph host, @Nullable Temporal time) {
    if (time == null) {
      return new Times(host, null);
    }
    String name = time.attribute();
    return host.derived(List.of(Times.class, name), Times.class, () -> complete(host, name));
  }

  /** The column with the seeds' times for the attribute {@code name}. */
  public static Optional<Tensor> column(Map<String, Tensor> columns, String name) {
    return Stream.concat(Stream.of(name.split(",")), TimeNames.USUAL.stream())
        .filter(columns::containsKey)
        .findFirst()
        .map(columns::get);
  }

  /** Refuses an edge type whose values could be those of a later repeat than the one sampled. */
  public void requireMatched(String type) {
    if (unmatched.containsKey(type)) {
      throw Checks.refuse(
          "the edges %s repeat at several times, and \"%s\" lists their reverses in other rows, so it is not known which has which time; give it an attribute \"%s\" too",
          unmatched.get(type), type, name);
    }
  }

  /** The attribute of a node or edge type. */
  public @Nullable Tensor table(FeatureKey.Domain domain, String type) {
    return name == null ? null : graph.table(new FeatureKey(domain, type, name));
  }

  /** By node. */
  public LongUnaryOperator ofNodes(String type) {
    return reader(table(NODE, type));
  }

  /** By position in the type's adjacency. */
  public LongUnaryOperator ofEdges(String type) {
    Tensor times = table(EDGE, type);
    return times == null
        ? reader(null)
        : reader(times).compose(new Ids(graph.adjacency(type).edgeIds())::get);
  }

  /** Those of the edges {@code destination << 32 | source}, if the graph has such nodes. */
  LongStream positions(String type, long key) {
    Adjacency edges = graph.adjacency(type);
    return key >> 32 < edges.destinationCount()
        ? new Rows(edges).positions((int) (key >> 32), (int) key)
        : LongStream.empty();
  }

  /** By row: the column, or else a node's own time. */
  LongUnaryOperator ofItems(Listed items) {
    Tensor column = name == null ? null : column(items.columns(), name).orElse(null);
    return column != null || items.seeds().columns() == 2
        ? reader(column)
        : ofNodes(items.type()).compose(row -> items.seeds().getLong(row, 0));
  }

  /** Whether the items are nodes, each at its own time. */
  boolean areOwn(Listed items) {
    LongUnaryOperator listed = ofItems(items);
    LongUnaryOperator own = ofNodes(items.type());
    return items.seeds().columns() == 1
        && items
            .rows()
            .allMatch(row -> listed.applyAsLong(row) == own.applyAsLong(items.key(row, false)));
  }

  /**
   * Whether links of a type are events that recur, as messages do, and not ties that last, as
   * citations do: over a hundredth have an edge between the same nodes at another time.
   */
  public boolean recur(String type, @Nullable TaskSets task) {
    return name != null
        && graph.derived(Arrays.asList(this, type, task), Boolean.class, () -> recurs(type, task));
  }

  private boolean recurs(String type, @Nullable TaskSets task) {
    List<Boolean> again = new ArrayList<>();
    Rows rows = new Rows(graph.adjacency(type));
    for (int i = 0; i < LINKS_TRIED && graph.edgeCount(type) > 0; i++) {
      long at = Hash.below(Hash.key(i), graph.edgeCount(type));
      long key = (long) rows.rowHolding(at) << 32 | rows.neighbor(at);
      again.add(hasAnotherTime(type, key, ofEdges(type).applyAsLong(at)));
    }
    for (Listed set : task == null ? List.<Listed>of() : task.listed(0, TaskSets.SPLITS)) {
      for (int row : set.sample().filter(_ -> set.type().equals(type)).toArray()) {
        again.add(hasAnotherTime(type, set.key(row, false), ofItems(set).applyAsLong(row)));
      }
    }
    return 100 * Collections.frequency(again, true) > again.size();
  }

  private boolean hasAnotherTime(String type, long key, long time) {
    LongStream edges = positions(type, key).map(ofEdges(type));
    for (String mirror : Mirrors.of(graph, type)) {
      LongStream reverses = positions(mirror, Long.rotateLeft(key, 32)).map(ofEdges(mirror));
      edges = LongStream.concat(edges, reverses);
    }
    return edges.anyMatch(own -> own != time && own != TIMELESS);
  }

  /** The first time that is after all of these. */
  public long end() {
    return 1
        + graph.attributes().stream()
            .filter(key -> key.name().equals(name))
            .map(graph::table)
            .flatMapToLong(table -> LongStream.range(0, table.rows()).map(reader(table)))
            .max()
            .orElse(0);
  }

  private LongUnaryOperator reader(@Nullable Tensor times) {
    if (times == null) {
      return _ -> TIMELESS;
    }
    MemorySegment memory = CscRows.single("\"" + name + "\"", times).segment();
    return id -> {
      try {
        return Elements.getLong(memory, times.dataType(), id);
      } catch (IllegalArgumentException e) {
        throw Checks.refuse(
            "\"%s\" is no time: %s, so store times in a smaller unit", name, e.getMessage());
      }
    };
  }

  private static Times complete(CscGraph host, String name) {
    CscGraph graph = host;
    for (String part : name.split(",", -1)) {
      graph = Origin.withAttributes(graph, part);
      for (FeatureKey own : graph.attributes()) {
        FeatureKey key = new FeatureKey(own.domain(), own.type(), name);
        if (own.name().equals(part) && !graph.attributes().contains(key)) {
          graph = graph.withAlias(key, own);
        }
      }
    }
    Times given = new Times(graph, name, new HashMap<>());
    for (EdgeType type : host.edgeTypes()) {
      if (given.graph.attributes().contains(FeatureKey.edge(type.name(), name))) {
        for (String mirror : Mirrors.of(host, type.name())) {
          FeatureKey key = FeatureKey.edge(mirror, name);
          if (!graph.attributes().contains(key) && given.sharesTimes(type.name(), mirror)) {
            graph = graph.withAttribute(key, given.mirrored(type.name(), mirror));
          }
        }
      }
    }
    given.unmatched.keySet().stream().filter(given::hasValues).forEach(given::requireMatched);
    return new Times(graph, name, Map.copyOf(given.unmatched));
  }

  /**
   * Whether a mirror holds the same events. Being the only type that runs backward is not enough,
   * since a post has its author before the author likes it.
   */
  private boolean sharesTimes(String type, String mirror) {
    if (Mirrors.areNamedAlike(type, mirror)) {
      return true;
    }
    Rows originals = new Rows(graph.adjacency(type));
    Rows rows = new Rows(graph.adjacency(mirror));
    long lead = 0;
    for (int to = 0; to < graph.adjacency(mirror).destinationCount(); to++) {
      for (long at = rows.start(to); at < rows.end(to); at++) {
        int from = rows.neighbor(at);
        lead += originals.contains(from, to) ? 1 : -1;
      }
    }
    return lead > 0;
  }

  /**
   * Repeated edges pair up in the order of their ids, so that each keeps its own features; or, if
   * the two types repeat a pair differently often, of time. One that mirrors nothing is timeless.
   */
  private Tensor mirrored(String type, String mirror) {
    Adjacency edges = graph.adjacency(mirror);
    long count = graph.whole().edgeCount(mirror);
    Tensor times = graph.loaded().lease().allocateTable(Device.cpu(), DataType.INT64, count, 1);
    LongUnaryOperator timeAt = ofEdges(type);
    Rows originals = new Rows(graph.adjacency(type));
    Rows rows = new Rows(edges);
    times.segment().fill((byte) 0);
    for (int node = 0; node < edges.destinationCount(); node++) {
      for (long at = rows.start(node); at < rows.end(node); ) {
        int source = rows.neighbor(at);
        long[] known = originals.positions(source, node).map(timeAt).toArray();
        if (known.length > 1 && LongStream.of(known).anyMatch(time -> time != known[0])) {
          long[] reverses = ids(mirror, node, source);
          if (reverses.length != known.length) {
            Arrays.sort(known);
          }
          if (reverses.length > 1 && !Arrays.equals(reverses, ids(type, source, node))) {
            unmatched.putIfAbsent(mirror, node + ">" + source + Checks.ofType(type));
          }
        }
        for (int i = 0; at < rows.end(node) && rows.neighbor(at) == source; at++, i++) {
          long time = known.length == 0 ? TIMELESS : known[Math.min(i, known.length - 1)];
          times.setLong(edges.edgeIds().getLong(at, 0), 0, time);
        }
      }
    }
    return times;
  }

  /** In the graph or its data set. Those of another store are checked when they are fetched. */
  private boolean hasValues(String type) {
    return Stream.concat(graph.attributes().stream(), Origin.features(graph).keys().stream())
        .anyMatch(key -> key.equals(FeatureKey.edge(type, key.name())));
  }

  private long[] ids(String type, int destination, int source) {
    Adjacency edges = graph.adjacency(type);
    return new Rows(edges)
        .positions(destination, source)
        .map(new Ids(edges.edgeIds())::get)
        .toArray();
  }
}
