package io.graphflux.training;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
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
import io.graphflux.internal.math.Sparsity;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.pipeline.Stage;
import io.graphflux.stages.Stages;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A model's input features. If no row is more than an eighth full, as with bags of words, batches
 * fetch a packed copy: they then move, drop out and multiply only the entries that are not zero.
 */
final class InputTable {
  private static final int CHUNK_BYTES = 1 << 20;
  private static final String VALUES = "values";
  private static final String COLUMNS = "columns";

  private final Model model;
  private final String nodeType;
  private final Feature feature;
  private final FeatureStore store;
  private final boolean packed;

  /** {@code lease} owns the packed copy. */
  InputTable(Model model, Graph graph, FeatureStore features, TensorLease lease) {
    this.model = model;
    nodeType = graph.nodeTypes().getFirst();
    feature = model.inputs.of(graph, features, nodeType);
    Optional<Sparsity> sparsity =
        model.inputs().isEmpty()
            ? Optional.empty()
            : Sparsity.of(feature.rows(), feature.columns(), rowsOf(feature));
    int width = sparsity.map(found -> Math.max(1, found.fullestRow())).orElse(Integer.MAX_VALUE);
    packed = width <= feature.columns() / Sparsity.RATIO;
    store = packed ? pack(width, lease) : features;
  }

  /** Fetches what {@link #of(Tape, MiniBatch)} reads, on {@code device} if that can. */
  Stage<SampledBatch, MiniBatch> fetch(Device device) {
    List<FeatureKey> keys = packed ? List.copyOf(store.keys()) : model.inputs();
    Device place = keys.isEmpty() ? device : store.get(keys.getFirst()).device();
    return Stages.<SampledBatch>copyTo(FeatureRows.readerOf(place, device))
        .then(Stages.fetchFeatures(store, keys));
  }

  Input of(Tape tape, MiniBatch batch) {
    return packed
        ? new Input.Sparse(batch.nodeFeature(COLUMNS), batch.nodeFeature(VALUES))
        : new Input.Dense(requireNonNull(model.inputs.of(tape, batch).get(nodeType)));
  }

  Input of(Tape tape, Tensor nodes) {
    if (!packed) {
      return new Input.Dense(tape.read(feature, nodes));
    }
    Tensor columns = FeatureRows.read(tape.lease(), tape.device(), store.get(key(COLUMNS)), nodes);
    return new Input.Sparse(
        tape.lease().on(tape.device(), columns), tape.read(store.get(key(VALUES)), nodes).tensor());
  }

  private FeatureKey key(String name) {
    return FeatureKey.node(nodeType, name);
  }

  private FeatureStore pack(int width, TensorLease lease) {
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
        .with(key(COLUMNS), Feature.of(numbers))
        .with(key(VALUES), Feature.of(entries))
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
