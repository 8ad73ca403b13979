package io.graphflux.internal.kernels;

import io.graphflux.device.Tensor;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A list of nodes of one type.
 *
 * @param ids int32 ids in the graph
 * @param trees int32, in disjoint sampling: the seed whose own subgraph each node belongs to
 * @param rows int32, where an adjacency has the edges of each: its id, or its row in an excerpt,
 *     which is only on the host
 */
public record Nodes(Tensor ids, @Nullable Tensor trees, Tensor rows) {
  public Nodes(Tensor ids, @Nullable Tensor trees) {
    this(ids, trees, ids);
  }

  public int count() {
    return (int) ids.rows();
  }

  public Nodes slice(int from, int count) {
    return map(tensor -> tensor.slice(from, count));
  }

  public Nodes map(UnaryOperator<Tensor> function) {
    Tensor mapped = function.apply(ids);
    return new Nodes(
        mapped,
        trees == null ? null : function.apply(trees),
        rows.equals(ids) ? mapped : function.apply(rows));
  }
}
