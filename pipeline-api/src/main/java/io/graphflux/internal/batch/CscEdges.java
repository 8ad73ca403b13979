package io.graphflux.internal.batch;

import io.graphflux.batch.Edges;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.memory.TensorLease;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * {@link Edges} that remember their positions in the graph, so that edge ids cost nothing until
 * asked for.
 */
public final class CscEdges implements Edges {
  private final EdgeType type;
  private final Places places;
  private final Tensor indptr;
  private final Tensor indices;
  private final Tensor positions;
  private final TensorLease lease;
  private @Nullable Tensor destinationRows;
  private @Nullable Tensor edgeIds;

  /**
   * {@code positions} may be on another device: few users need them, so copyTo leaves them behind.
   */
  public CscEdges(
      EdgeType type,
      Places places,
      Tensor indptr,
      Tensor indices,
      Tensor positions,
      TensorLease lease) {
    this.type = type;
    this.places = places;
    this.indptr = indptr;
    this.indices = indices;
    this.positions = positions;
    this.lease = lease;
  }

  @Override
  public EdgeType type() {
    return type;
  }

  @Override
  public Tensor indptr() {
    return indptr;
  }

  @Override
  public Tensor indices() {
    return indices;
  }

  public Places places() {
    return places;
  }

  /** int64 positions in the adjacency, on the device that sampled them. */
  public Tensor positions() {
    return positions;
  }

  /** int64 numbers that are equal just for the same edge, also in another layer. */
  Tensor identities() {
    return places.idType() == null
        ? positions
        : new Uploads(lease, Device.cpu()).longs(lease.onHost(edgeIds()).toLongArray(), 1);
  }

  @Override
  public Tensor expandIndptr() {
    if (destinationRows == null) {
      destinationRows = CompactionKernels.rowsOf(indptr, count(), lease);
    }
    return destinationRows;
  }

  @Override
  public Tensor edgeIds() {
    if (edgeIds == null) {
      try {
        edgeIds = lease.on(indptr.device(), places.edgeIds(positions, lease));
      } catch (InternalError fault) {
        // The ids are mapped, and read on the consumer's thread, where no stage explains a fault.
        throw new IllegalStateException(
            "edgeIds: the graph's cache file was cut short while open; open the data set again",
            fault);
      }
    }
    return edgeIds;
  }

  CscEdges moved(UnaryOperator<Tensor> move) {
    return new CscEdges(type, places, move.apply(indptr), move.apply(indices), positions, lease);
  }
}
