package io.graphflux.internal.math;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.MathKernels.Groups;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Sums over a block's edges, straight from the sources' rows: no row is ever copied per edge. */
final class Aggregation {
  private Aggregation() {}

  static void sumRows(
      Tensor indptr, Tensor indices, @Nullable Tensor weights, Matrix x, Matrix out, Write write) {
    if (out.size() == 0) {
      return;
    }
    int columns = out.columns();
    int step = Math.max(1, Elementwise.RUN / columns);
    Parallel.forRanges(
        out.rows(),
        (1 + indices.rows() / out.rows()) * columns,
        (from, to) -> {
          EdgeSums edges = new EdgeSums(indptr, indices, weights, x);
          float[] sums = Scratch.get().floats(1, step * columns);
          for (long row = from; row < to; row += step) {
            int count = (int) Math.min(step, to - row);
            out.start(write, row * columns, sums, 0, count * columns);
            edges.add(row, count, sums);
            out.write(row * columns, sums, 0, count * columns);
          }
        });
  }

  static void meanWeights(Tensor indptr, Tensor out) {
    MemorySegment starts = indptr.segment();
    MemorySegment weights = out.segment();
    for (long row = 0; row < indptr.rows() - 1; row++) {
      int start = starts.getAtIndex(JAVA_INT, row);
      int end = starts.getAtIndex(JAVA_INT, row + 1);
      float weight = 1f / (end - start);
      for (int edge = start; edge < end; edge++) {
        weights.setAtIndex(JAVA_FLOAT, edge, weight);
      }
    }
  }

  /** A counting sort, filled from the back so that the ends of the groups become their starts. */
  static Groups group(Tensor keys, int keyCount, TensorLease lease) {
    int count = (int) keys.rows();
    Groups groups =
        new Groups(
            lease.allocate(keys.device(), DataType.INT32, keyCount + 1L, 1),
            lease.allocate(keys.device(), DataType.INT32, count, 1));
    MemorySegment values = keys.segment();
    MemorySegment bounds = groups.indptr().segment().fill((byte) 0);
    MemorySegment positions = groups.positions().segment();
    for (int i = 0; i < count; i++) {
      int key = values.getAtIndex(JAVA_INT, i);
      bounds.setAtIndex(JAVA_INT, key, bounds.getAtIndex(JAVA_INT, key) + 1);
    }
    int total = 0;
    for (long key = 0; key <= keyCount; key++) {
      total += bounds.getAtIndex(JAVA_INT, key);
      bounds.setAtIndex(JAVA_INT, key, total);
    }
    for (int i = count - 1; i >= 0; i--) {
      int key = values.getAtIndex(JAVA_INT, i);
      int slot = bounds.getAtIndex(JAVA_INT, key) - 1;
      bounds.setAtIndex(JAVA_INT, key, slot);
      positions.setAtIndex(JAVA_INT, slot, i);
    }
    return groups;
  }
}
