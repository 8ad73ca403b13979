package io.graphflux.internal.graph;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Some nodes' edges of one type, read from a store into an adjacency with a row for each. */
public final class Excerpt {
  /** Where an excerpt's tensors come from. */
  public interface Memory {
    /** Freed by the garbage collector. */
    Memory COLLECTED = (type, rows) -> Tensor.zeros(type, rows, 1);

    static Memory of(Lease lease) {
      return (type, rows) -> lease.allocate(Device.cpu(), type, rows, 1);
    }

    Tensor vector(DataType type, long rows);
  }

  private final int[] nodes;
  private final Adjacency edges;
  private final Map<FeatureKey, Tensor> values;

  /** Each row plus one, at its node's hash or the next free slot. It is at most half full. */
  private final int[] index;

  Excerpt(int[] nodes, Adjacency edges, Map<FeatureKey, Tensor> values) {
    this.nodes = nodes;
    this.edges = edges;
    this.values = values;
    index = new int[Math.multiplyExact(Integer.highestOneBit(nodes.length + 1), 4)];
    for (int row = 0; row < nodes.length; row++) {
      index[slotOf(nodes[row])] = row + 1;
    }
  }

  /** The rows of the parts in turn, so that the positions in the first stay what they were. */
  public static Excerpt join(List<Excerpt> parts, Memory memory) {
    return BriefAccess.call(() -> joined(parts, memory));
  }

  private static Excerpt joined(List<Excerpt> parts, Memory memory) {
    int[] nodes = parts.stream().flatMapToInt(part -> IntStream.of(part.nodes)).toArray();
    Tensor indptr = memory.vector(DataType.INT64, nodes.length + 1L);
    Ids ends = new Ids(indptr);
    ends.set(0, 0);
    long row = 0;
    for (Excerpt part : parts) {
      long before = ends.get(row);
      Ids own = new Ids(part.edges.indptr());
      for (int i = 1; i <= part.nodes.length; i++) {
        ends.set(++row, before + own.get(i));
      }
    }
    Excerpt first = parts.getFirst();
    Map<FeatureKey, Tensor> values = new LinkedHashMap<>();
    for (FeatureKey key : first.values.keySet()) {
      values.put(key, join(parts, part -> requireNonNull(part.values.get(key)), memory));
    }
    return new Excerpt(
        nodes,
        new Adjacency(
            indptr,
            join(parts, part -> part.edges.indices(), memory),
            join(parts, part -> part.edges.edgeIds(), memory),
            first.edges.times() == null
                ? null
                : join(parts, part -> requireNonNull(part.edges.times()), memory),
            first.edges.sourceCount()),
        values);
  }

  public Adjacency edges() {
    return edges;
  }

  /** The edges' attributes, by position. */
  public Map<FeatureKey, Tensor> values() {
    return values;
  }

  /** The row of a node, or -1 if it has none. */
  public int rowOf(int node) {
    return index[slotOf(node)] - 1;
  }

  /** Those of the nodes that have no row. */
  public int[] lacking(int[] wanted) {
    return IntStream.of(wanted).filter(node -> rowOf(node) < 0).toArray();
  }

  private int slotOf(int node) {
    int slot = (node * 0x9E3779B9) >>> Integer.numberOfLeadingZeros(index.length - 1);
    while (index[slot] != 0 && nodes[index[slot] - 1] != node) {
      slot = (slot + 1) & (index.length - 1);
    }
    return slot;
  }

  public int nodeOf(int row) {
    return nodes[row];
  }

  private static Tensor join(List<Excerpt> parts, Function<Excerpt, Tensor> column, Memory memory) {
    List<Tensor> pieces = parts.stream().map(column).toList();
    Tensor all =
        memory.vector(pieces.getFirst().dataType(), pieces.stream().mapToLong(Tensor::rows).sum());
    long at = 0;
    for (Tensor piece : pieces) {
      DenseTensor.of(all).slice(at, piece.rows()).copyFrom(piece);
      at += piece.rows();
    }
    return all;
  }
}
