package io.graphflux.internal.deep;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.BlockBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.batch.CscBlock;
import io.graphflux.internal.batch.CscEdges;
import io.graphflux.internal.batch.Layered;
import io.graphflux.internal.batch.Layers;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.PropagationKernels;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.TensorLease;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A block's edges with exactly one self-loop at each destination, and what layers derive from them.
 * Each is made on first use and shared by all layers of a pass, in a lease that the creator closes.
 */
public final class Neighborhood {
  /**
   * The same edges by source. Over them each source has one writer, so gradients need no atomics.
   *
   * @param edges the number that each entry has in the order by destination
   */
  record Reversed(Tensor indptr, Tensor destinations, Tensor edges) {}

  private final CscBlock block;
  private final CscGraph graph;
  private final Trail trail;
  private final TensorLease lease;
  private final Device device;
  private final Tensor indptr;
  private final Tensor indices;
  private @Nullable Tensor tableRows;
  private @Nullable Tensor destinationRows;
  private @Nullable Reversed reversed;
  private final Map<Float, Tensor> weights = new HashMap<>();
  private final Map<Float, Tensor> reversedWeights = new HashMap<>();

  public Neighborhood(BlockBatch batch, int layer, TensorLease lease) {
    Layers layers = ((Layered) batch).layers();
    this.block = layers.blocks().get(layer);
    this.graph = layers.graph().host();
    this.trail = Trail.of(batch);
    this.lease = lease;
    device = batch.device();
    Picks edges = withoutLoops((CscEdges) block.edges());
    indptr = lease.allocate(device, DataType.INT32, edges.indptr().rows(), 1);
    indices =
        lease.allocate(
            device, DataType.INT32, Math.addExact(edges.sources().count(), destinationCount()), 1);
    PropagationKernels.on(device)
        .addSelfLoops(edges.indptr(), edges.sources().ids(), indptr, indices);
  }

  public int destinationCount() {
    return (int) indptr.rows() - 1;
  }

  Tensor indptr() {
    return indptr;
  }

  Tensor indices() {
    return indices;
  }

  /** From now on sums find source {@code i} at row {@code places[i]}, or without them at row i. */
  void findSourcesAt(@Nullable Tensor places, TensorLease scratch) {
    tableRows = places == null ? null : RowKernels.select(places, indices, scratch);
  }

  /** For each edge, the row of the sources' matrix that it reads. */
  Tensor sourceRows() {
    return tableRows == null ? indices : tableRows;
  }

  /** The destination of each edge. */
  Tensor destinationRows() {
    if (destinationRows == null) {
      destinationRows = CompactionKernels.rowsOf(indptr, indices.rows(), lease);
    }
    return destinationRows;
  }

  Reversed reversed() {
    if (reversed == null) {
      MathKernels.Groups groups =
          MathKernels.on(device).group(indices, (int) block.sources().rows(), lease);
      reversed =
          new Reversed(
              groups.indptr(),
              RowKernels.select(destinationRows(), groups.positions(), lease),
              groups.positions());
    }
    return reversed;
  }

  /** The normalised adjacency times {@code factor}, by edge. */
  Tensor weights(float factor) {
    return weights.computeIfAbsent(
        factor,
        _ -> {
          Tensor out = lease.allocate(device, DataType.FLOAT32, indices.rows(), 1);
          PropagationKernels.on(device).symmetricWeights(indptr, indices, degrees(), out);
          MathKernels.on(device).scale(factor, out, out, Write.REPLACE);
          return out;
        });
  }

  /** {@link #weights} in the order of {@link #reversed}. */
  Tensor reversedWeights(float factor) {
    return reversedWeights.computeIfAbsent(
        factor, _ -> RowKernels.select(weights(factor), reversed().edges(), lease));
  }

  /** Counts what the sampler could have drawn: a count of hidden edges would give them away. */
  private Tensor degrees() {
    EdgeType type = block.edges().type();
    Trail.Degrees degrees = requireNonNull(trail.degrees().get(type.name()));
    return lease.on(device, degrees.of(block.nodes(type.source()), mayHaveLoops(), lease));
  }

  private Picks withoutLoops(CscEdges edges) {
    Picks all = new Picks(edges.indptr(), edges.positions(), new Nodes(edges.indices(), null));
    if (!mayHaveLoops()) {
      return all;
    }
    Tensor marks = lease.allocate(device, DataType.INT32, edges.count(), 1);
    PropagationKernels.on(device)
        .markLoops(edges.indptr(), edges.indices(), block.sources(), marks);
    return CompactionKernels.on(device)
        .keepBelow(all.map(part -> lease.on(device, part)), marks, 1, lease);
  }

  private boolean mayHaveLoops() {
    return graph.stored() != null
        || graph.derived(
            Neighborhood.class,
            Boolean.class,
            () -> {
              Rows rows = new Rows(graph.adjacency(block.edges().type().name()));
              return IntStream.range(0, (int) graph.nodeCount())
                  .anyMatch(node -> rows.contains(node, node));
            });
  }
}
