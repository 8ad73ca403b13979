package io.graphflux.internal.math;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.graphflux.device.Tensor;
import io.graphflux.internal.math.FloatOps.Terms;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One thread's sums over the edges of ascending rows. The edges are read a window at a time. */
final class EdgeSums {
  private static final int WINDOW = 512;

  /** The edges of one row that are summed at a time, whose rows should stay in the cache. */
  private static final int EDGES = 64;

  private final MemorySegment starts;
  private final MemorySegment sources;
  private final @Nullable MemorySegment weights;
  private final Strips strips;
  private final Terms terms;
  private int windowStart;
  private int windowEnd;

  /** The arguments are those of {@link MathKernels#sumRows}. */
  EdgeSums(Tensor indptr, Tensor indices, @Nullable Tensor weights, Matrix x) {
    starts = indptr.segment();
    sources = indices.segment();
    this.weights = weights == null ? null : weights.segment();
    strips = new Strips(x.columns());
    Scratch scratch = Scratch.get();
    terms =
        new Terms(x.memory(), 4L * x.columns(), scratch.ints(0, WINDOW), scratch.floats(0, WINDOW));
    if (weights == null) {
      Arrays.fill(terms.weights(), 0, WINDOW, 1);
    }
  }

  /**
   * Adds the sums of {@code count} rows, from {@code first} on, to adjacent rows of {@code sums}.
   */
  void add(long first, int count, float[] sums) {
    int edge = starts.getAtIndex(JAVA_INT, first);
    for (int i = 0; i < count; i++) {
      int end = starts.getAtIndex(JAVA_INT, first + i + 1);
      while (edge < end) {
        if (edge >= windowEnd) {
          slide(edge);
        }
        int taken = Math.min(EDGES, Math.min(end, windowEnd) - edge);
        addStrips(edge - windowStart, taken, sums, i * strips.columns());
        edge += taken;
      }
    }
  }

  private void addStrips(int from, int count, float[] sums, int at) {
    for (int strip = 0, column = 0; column < strips.columns(); strip++) {
      int end = strips.first(strip + 1);
      Strips.add(terms, from, from + count, column, end - column, sums, at + column);
      column = end;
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
