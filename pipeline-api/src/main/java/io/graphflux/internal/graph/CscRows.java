package io.graphflux.internal.graph;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Neighbors;
import io.graphflux.internal.kernels.Adjacency;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Shows users the rows of an adjacency on the host, with no way to write to them.
 *
 * @param byPosition the edge attributes of an excerpt; others are the graph's, by id
 */
public record CscRows(
    CscGraph graph, EdgeType type, Adjacency edges, Map<FeatureKey, Tensor> byPosition) {
  /** Refuses an attribute that has not one value a row. */
  public static Tensor single(Object what, Tensor values) {
    if (values.columns() != 1) {
      throw Checks.refuse("%s has %d values per row; sampling needs one", what, values.columns());
    }
    return values;
  }

  /** All in-edges of each node, with one request if the graph is on a store. */
  static List<Neighbors> of(CscGraph graph, String edgeType, long[] nodes) {
    long _ = graph.edgeCount(edgeType);
    EdgeType type = EdgeType.of(edgeType);
    int count = graph.nodeCount(type.destination());
    int[] ids = new int[nodes.length];
    for (int i = 0; i < ids.length; i++) {
      if (nodes[i] < 0 || nodes[i] >= count) {
        throw Checks.refuse(
            "inEdges: the id %d is outside the range %s of nodes%s; use ids of this graph",
            nodes[i], Checks.range(count), Checks.ofType(type.destination()));
      }
      ids[i] = (int) nodes[i];
    }
    StoredEdges stored = graph.stored();
    if (stored == null) {
      CscRows rows = new CscRows(graph, type, graph.adjacency(edgeType), Map.of());
      return IntStream.of(ids).mapToObj(node -> rows.all(node, node)).toList();
    }
    Excerpt some = stored.inEdges(edgeType, ids, Excerpt.Memory.COLLECTED);
    CscRows rows = new CscRows(graph, type, some.edges(), some.values());
    return IntStream.of(ids).mapToObj(node -> rows.all(node, some.rowOf(node))).toList();
  }

  /** The {@code count} in-edges of a node that are at these positions. */
  public Neighbors some(int node, int count, IntToLongFunction positions) {
    return new Row(this, node, count, positions);
  }

  private Neighbors all(int node, int row) {
    long start = edges.indptr().getLong(row, 0);
    int count = Math.toIntExact(edges.indptr().getLong(row + 1L, 0) - start);
    return some(node, count, edge -> start + edge);
  }

  private FeatureKey keyOf(String attribute) {
    FeatureKey key = FeatureKey.edge(type.name(), attribute);
    key = graph.attributes().contains(key) ? key : FeatureKey.node(type.source(), attribute);
    if (!graph.attributes().contains(key)) {
      throw Checks.refuse(
          "the graph has no edge or source node attribute \"%s\"%s, only %s; add it as an attribute of the graph",
          attribute, Checks.ofType(type.name()), graph.attributes());
    }
    return key;
  }

  private record Row(CscRows rows, int node, int count, IntToLongFunction positions)
      implements Neighbors {
    @Override
    public EdgeType type() {
      return rows.type;
    }

    @Override
    public int source(int edge) {
      return (int) rows.edges.indices().getLong(position(edge), 0);
    }

    @Override
    public long edgeId(int edge) {
      return rows.edges.edgeIds().getLong(position(edge), 0);
    }

    @Override
    public float getFloat(String attribute, int edge) {
      FeatureKey key = rows.keyOf(attribute);
      return values(key).getFloat(idFor(key, edge), 0);
    }

    @Override
    public long getLong(String attribute, int edge) {
      FeatureKey key = rows.keyOf(attribute);
      return values(key).getLong(idFor(key, edge), 0);
    }

    @Override
    public String toString() {
      return "Neighbors[" + count + " edges" + Checks.ofType(type().name()) + " into " + node + "]";
    }

    private long position(int edge) {
      return positions.applyAsLong(Objects.checkIndex(edge, count));
    }

    private long idFor(FeatureKey key, int edge) {
      if (key.domain() == FeatureKey.Domain.NODE) {
        return source(edge);
      }
      return rows.byPosition.containsKey(key) ? position(edge) : edgeId(edge);
    }

    private Tensor values(FeatureKey key) {
      Tensor own = rows.byPosition.get(key);
      return own != null ? own : single(key, Objects.requireNonNull(rows.graph.table(key)));
    }
  }
}
