package io.graphflux.internal.graph;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Neighbors;
import io.graphflux.internal.kernels.Adjacency;
import java.util.Objects;
import java.util.function.IntToLongFunction;

/** Shows users the rows of an adjacency on the host, with no way to write to them. */
public record CscRows(CscGraph graph, EdgeType type, Adjacency edges) {
  /** All in-edges of a node. */
  Neighbors row(long node) {
    if (node < 0 || node >= edges.destinationCount()) {
      throw Checks.refuse(
          "inEdges: the id %d is outside the range %s of nodes%s; use ids of this graph",
          node, Checks.range(edges.destinationCount()), Checks.ofType(type.destination()));
    }
    long start = edges.indptr().getLong(node, 0);
    int count = Math.toIntExact(edges.indptr().getLong(node + 1, 0) - start);
    return some((int) node, count, edge -> start + edge);
  }

  /** The {@code count} in-edges of a node that are at these positions. */
  public Neighbors some(int node, int count, IntToLongFunction positions) {
    return new Row(this, node, count, positions);
  }

  private FeatureKey keyOf(String attribute) {
    FeatureKey key = FeatureKey.edge(type.name(), attribute);
    key = graph.attributes().containsKey(key) ? key : FeatureKey.node(type.source(), attribute);
    if (!graph.attributes().containsKey(key)) {
      throw Checks.refuse(
          "the graph has no edge or source node attribute \"%s\"%s, only %s; add it as an attribute of the graph",
          attribute, Checks.ofType(type.name()), graph.attributes().keySet());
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
      return key.domain() == FeatureKey.Domain.EDGE ? edgeId(edge) : source(edge);
    }

    private Tensor values(FeatureKey key) {
      Tensor values = Objects.requireNonNull(rows.graph.attributes().get(key));
      if (values.columns() != 1) {
        throw Checks.refuse("the %s has %d values per row; give it one", key, values.columns());
      }
      return values;
    }
  }
}
