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

  /** For each head, its columns and its weights. All have the same rows. */
  private final Terms[] heads;

  private final float[] window;
  private int windowStart;
  private int windowEnd;

  private EdgeSums(Tensor indptr, Tensor indices, @Nullable Tensor weights, Matrix x) {
    starts = indptr.segment();
    sources = indices.segment();
    this.weights = weights == null ? null : weights.segment();
    heads = new Terms[weights == null ? 1 : weights.columns()];
    rowSums = new RowSums(x.columns() / heads.length);
    Scratch scratch = Scratch.get();
    window = scratch.floats(0, WINDOW * heads.length);
    for (int head = 0; head < heads.length; head++) {
      long first = Math.min(4L * head * rowSums.columns(), x.memory().byteSize());
      heads[head] =
          new Terms(
              x.memory().asSlice(first),
              4L * x.columns(),
              scratch.ints(0, WINDOW),
              heads.length == 1 ? window : new float[WINDOW]);
    }
    if (weights == null) {
      Arrays.fill(window, 0, WINDOW, 1);
    }
  }

  /**
   * {@link MathKernels#sumRows}, straight from the sources' rows: none is copied per edge. Each
   * column of {@code weights} is for one head, an equal share of the columns.
   */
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
        for (int head = 0; head < heads.length; head++) {
          int at = (i * heads.length + head) * rowSums.columns();
          rowSums.add(heads[head], edge - windowStart, last - windowStart, sums, at);
        }
        edge = last;
      }
    }
  }

  private void slide(int edge) {
    int count = (int) Math.min(WINDOW, sources.byteSize() / 4 - edge);
    if (count <= 0) {
      throw new IndexOutOfBoundsException("the edge " + edge + " is past the last one");
    }
    MemorySegment.copy(sources, JAVA_INT, 4L * edge, heads[0].rows(), 0, count);
    if (weights != null) {
      MemorySegment.copy(
          weights, JAVA_FLOAT, 4L * edge * heads.length, window, 0, count * heads.length);
    }
    for (int head = 0; heads.length > 1 && head < heads.length; head++) {
      float[] own = heads[head].weights();
      for (int i = 0; i < count; i++) {
        own[i] = window[i * heads.length + head];
      }
    }
    windowStart = edge;
    windowEnd = edge + count;
  }
}
