package io.graphflux.internal.learner;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.deep.Input;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.store.Sparsity;
import java.lang.foreign.MemorySegment;
import java.util.stream.IntStream;

/**
 * A model's input features. If no row is more than an eighth full, as with bags of words, batches
 * fetch a packed copy: they then move, drop out and multiply only the entries that are not zero.
 */
final class InputTable {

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
      int width =
          Sparsity.of(feature.rows(), feature.columns(), rowsOf(feature))
              .map(found -> Math.max(1, found.fullestRow()))
              .orElse(Integer.MAX_VALUE);
      packed = width <= feature.columns() / Sparsity.RATIO;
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

  private FeatureStore pack(Feature feature, int width, TensorLease lease) {
    Tensor numbers = lease.allocateTable(Device.cpu(), DataType.INT32, feature.rows(), width);
    Tensor entries = lease.allocateTable(Device.cpu(), DataType.FLOAT32, feature.rows(), width);
    MemorySegment where = numbers.segment().fill((byte) 0);
    MemorySegment what = entries.segment().fill((byte) 0);
    Sparsity.Rows rows = rowsOf(feature);
    int[] words = new int[feature.columns()];
    for (long row = 0; row < feature.rows(); row++) {
      rows.read(row, words);
      long next = row * width;
      for (int column = 0; column < words.length; column++) {
        if (words[column] != 0) {
          where.setAtIndex(JAVA_INT, next, column);
          what.setAtIndex(JAVA_INT, next++, words[column]);
        }
      }
    }
    return FeatureStore.empty()
        .with(columns, Feature.of(numbers))
        .with(values, Feature.of(entries))
        .to(feature.device(), lease);
  }

  /** The rows as the bits of floats, read a chunk at a time. Adding 0 merges the two zeros. */
  private static Sparsity.Rows rowsOf(Feature feature) {
    int step = Math.max(1, CHUNK_BYTES / Float.BYTES / Math.max(1, feature.columns()));
    float[][] chunk = new float[1][];
    return (row, into) -> {
      if (row % step == 0) {
        IntStream ids = IntStream.range((int) row, (int) Math.min(feature.rows(), row + step));
        chunk[0] = FeatureRows.read(feature, ids.toArray()).toFloatArray();
      }
      for (int i = 0, at = (int) (row % step) * into.length; i < into.length; i++) {
        into[i] = Float.floatToRawIntBits(chunk[0][at + i] + 0f);
      }
    };
  }
}
