package io.graphflux.internal.math;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.math.RowSums.Terms;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One thread's sums over the edges of ascending rows. The edges are read a window at a time. */
final class EdgeSums {
  private static final int WINDOW = 512;

  private final MemorySegment starts;
  private final MemorySegment sources;
  private final @Nullable MemorySegment weights;
  private final RowSums rowSums;
  private final Terms terms;
  private int windowStart;
  private int windowEnd;

  private EdgeSums(Tensor indptr, Tensor indices, @Nullable Tensor weights, Matrix x) {
    starts = indptr.segment();
    sources = indices.segment();
    this.weights = weights == null ? null : weights.segment();
    rowSums = new RowSums(x.columns());
    Scratch scratch = Scratch.get();
    terms =
        new Terms(x.memory(), 4L * x.columns(), scratch.ints(0, WINDOW), scratch.floats(0, WINDOW));
    if (weights == null) {
      Arrays.fill(terms.weights(), 0, WINDOW, 1);
    }
  }

  /** {@link MathKernels#sumRows}, straight from the sources' rows: none is copied per edge. */
  static void write(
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

  /**
   * Adds the sums of {@code count} rows, from {@code first} on, to adjacent rows of {@code sums}.
   */
  private void add(long first, int count, float[] sums) {
    int edge = starts.getAtIndex(JAVA_INT, first);
    for (int i = 0; i < count; i++) {
      int end = starts.getAtIndex(JAVA_INT, first + i + 1);
      while (edge < end) {
        if (edge >= windowEnd) {
          slide(edge);
        }
        int last = Math.min(end, windowEnd);
        rowSums.add(terms, edge - windowStart, last - windowStart, sums, i * rowSums.columns());
        edge = last;
      }
    }
  }

  private void slide(int edge) {
    int count = (int) Math.min(WINDOW, sources.byteSize() / 4 - edge);
    if (count <= 0) {
      throw new IndexOutOfBoundsException("the edge " + edge + " is past the last one");
    }
    MemorySegment.copy(sources, JAVA_INT, 4L * edge, terms.rows(), 0, count);
    if (weights != null) {
      MemorySegment.copy(weights, JAVA_FLOAT, 4L * edge, terms.weights(), 0, count);
    }
    windowStart = edge;
    windowEnd = edge + count;
  }
}
