package io.graphflux.internal.learner;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.deep.Input;
import io.graphflux.internal.features.FeatureRows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/**
 * A model's input features. If no row is more than an eighth full, as with bags of words, batches
 * fetch a packed copy: they then move, drop out and multiply only the entries that are not zero.
 */
final class InputTable {
  private static final int SPARSITY = 8;
  private static final int CHUNK_BYTES = 1 << 20;

  private final Learner model;
  private final String nodeType;
  private final FeatureKey values;
  private final FeatureKey columns;
  private final FeatureStore store;
  private final boolean packed;

  /** {@code lease} owns the packed copy. */
  InputTable(Learner model, Graph graph, FeatureStore features, TensorLease lease) {
    this.model = model;
    nodeType = graph.nodeTypes().getFirst();
    values = FeatureKey.node(nodeType, "values");
    columns = FeatureKey.node(nodeType, "columns");
    if (model.inputs().isEmpty()) {
      packed = false;
      store = FeatureStore.empty();
    } else {
      FeatureKey key = model.inputs().getFirst();
      Feature feature = features.get(key);
      CscGraph.of(graph).requireRows(key, feature.rows());
      int width = fullestRow(feature);
      packed = width <= feature.columns() / SPARSITY;
      store = packed ? pack(feature, width, lease) : FeatureStore.empty().with(key, feature);
    }
  }

  /** What batches must fetch. It is empty if the model learns its inputs. */
  FeatureStore store() {
    return store;
  }

  Input of(Tape tape, MiniBatch batch) {
    return packed
        ? new Input.Sparse(batch.nodeFeature(columns.name()), batch.nodeFeature(values.name()))
        : new Input.Dense(requireNonNull(model.inputRows(tape, batch).get(nodeType)));
  }

  /** The most non-zero entries in a row, but at least 1. It stops at a row that is too full. */
  private static int fullestRow(Feature feature) {
    int columns = feature.columns();
    int fullest = 1;
    for (long first = 0;
        first < feature.rows() && fullest <= columns / SPARSITY;
        first += chunkRows(feature)) {
      float[] chunk = read(feature, first);
      for (int at = 0; at < chunk.length; at += columns) {
        int count = 0;
        for (int column = 0; column < columns; column++) {
          count += chunk[at + column] == 0 ? 0 : 1;
        }
        fullest = Math.max(fullest, count);
      }
    }
    return fullest;
  }

  private FeatureStore pack(Feature feature, int width, TensorLease lease) {
    Tensor numbers = lease.allocateTable(Device.cpu(), DataType.INT32, feature.rows(), width);
    Tensor entries = lease.allocateTable(Device.cpu(), DataType.FLOAT32, feature.rows(), width);
    MemorySegment where = numbers.segment().fill((byte) 0);
    MemorySegment what = entries.segment().fill((byte) 0);
    int length = feature.columns();
    for (long first = 0; first < feature.rows(); first += chunkRows(feature)) {
      float[] chunk = read(feature, first);
      for (int row = 0; row < chunk.length / length; row++) {
        long next = (first + row) * width;
        for (int column = 0; column < length; column++) {
          if (chunk[row * length + column] != 0) {
            where.setAtIndex(JAVA_INT, next, column);
            what.setAtIndex(JAVA_FLOAT, next++, chunk[row * length + column]);
          }
        }
      }
    }
    return FeatureStore.empty()
        .with(columns, Feature.of(numbers))
        .with(values, Feature.of(entries))
        .to(feature.device(), lease);
  }

  private static int chunkRows(Feature feature) {
    return Math.max(1, CHUNK_BYTES / Float.BYTES / feature.columns());
  }

  private static float[] read(Feature feature, long first) {

    int[] ids =
        IntStream.range((int) first, (int) Math.min(feature.rows(), first + chunkRows(feature)))
            .toArray();
    return FeatureRows.read(feature, ids).toFloatArray();
  }
}
