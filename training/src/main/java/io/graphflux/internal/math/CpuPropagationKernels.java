package io.graphflux.internal.math;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.MathKernels.Write;
import io.graphflux.internal.kernels.PropagationKernels;
import io.graphflux.internal.memory.Ids;
import java.lang.foreign.MemorySegment;

/** The CPU's {@link PropagationKernels}. */
public final class CpuPropagationKernels implements PropagationKernels {
  /** Keeps subnormal numbers, which are slow, out of the shares. */
  private static final float LEAST_EXPONENT = -60;

  /** Work on one row, whose edges are those from {@code first} up to {@code end}. */
  private interface RowWork {
    void run(long row, long first, long end);
  }

  @Override
  public void markLoops(Tensor indptr, Tensor indices, Tensor ids, Tensor out) {
    Ids sources = new Ids(indices);
    Ids nodes = new Ids(ids);
    Ids marks = new Ids(out);
    forEachRow(
        indptr,
        indices,
        (row, first, end) -> {
          for (long edge = first; edge < end; edge++) {
            marks.set(edge, nodes.get(sources.get(edge)) == nodes.get(row) ? 1 : 0);
          }
        });
  }

  @Override
  public void addSelfLoops(Tensor indptr, Tensor indices, Tensor outIndptr, Tensor outIndices) {
    MemorySegment from = indices.segment();
    MemorySegment to = outIndices.segment();
    MemorySegment starts = outIndptr.segment();
    starts.setAtIndex(JAVA_INT, 0, 0);
    forEachRow(
        indptr,
        indices,
        (row, first, end) -> {
          MemorySegment.copy(
              from,
              first * Integer.BYTES,
              to,
              (first + row) * Integer.BYTES,
              (end - first) * Integer.BYTES);
          to.setAtIndex(JAVA_INT, end + row, (int) row);
          starts.setAtIndex(JAVA_INT, row + 1, (int) (end + row + 1));
        });
  }

  @Override
  public void symmetricWeights(Tensor indptr, Tensor indices, Tensor degrees, Tensor out) {
    MemorySegment sources = indices.segment();
    MemorySegment counts = degrees.segment();
    MemorySegment weights = out.segment();
    forEachRow(
        indptr,
        out,
        (row, first, end) -> {
          double degree = counts.getAtIndex(JAVA_INT, row);
          for (long edge = first; edge < end; edge++) {
            double other = counts.getAtIndex(JAVA_INT, sources.getAtIndex(JAVA_INT, edge));
            double stretch = edge == end - 1 ? 1 : degree / (double) (end - first - 1);
            set(weights, edge, (float) (stretch / Math.sqrt((degree + 1) * (other + 1))));
          }
        });
  }

  @Override
  public void edgeSoftmax(Tensor indptr, Tensor scores, float leak, Tensor out) {
    Matrix in = new Matrix(scores);
    Matrix shares = new Matrix(out);
    int heads = scores.columns();
    forEachRow(
        indptr,
        scores,
        (_, first, end) -> {
          int count = Math.toIntExact((end - first) * heads);
          float[] values = Scratch.get().floats(0, count + FloatOps.MAX_WIDTH);
          in.read(first * heads, values, 0, count);
          softmax(values, count, heads, leak);
          shares.write(first * heads, values, 0, count);
        });
  }

  @Override
  public void edgeSoftmaxGradient(
      Tensor indptr, Tensor scores, float leak, Tensor shares, Tensor gradient) {
    MemorySegment in = scores.segment();
    MemorySegment out = shares.segment();
    MemorySegment slopes = gradient.segment();
    int heads = scores.columns();
    forEachRow(
        indptr,
        scores,
        (row, first, end) -> {
          for (long head = first * heads; head < (first + 1) * heads; head++) {
            float mean = 0;
            for (long i = head; i < end * heads; i += heads) {
              mean = Fma.of(get(out, i), get(slopes, i), mean);
            }
            for (long i = head; i < end * heads; i += heads) {
              set(slopes, i, get(out, i) * (get(slopes, i) - mean) * (get(in, i) > 0 ? 1 : leak));
            }
          }
        });
  }

  @Override
  public void sumHeads(Tensor indptr, Tensor indices, Tensor weights, Tensor x, Tensor out) {
    EdgeSums.write(indptr, indices, weights, new Matrix(x), new Matrix(out), Write.REPLACE);
  }

  @Override
  public void dotHeads(Tensor indptr, Tensor indices, Tensor rows, Tensor x, Tensor out) {
    MemorySegment sources = indices.segment();
    MemorySegment left = rows.segment();
    MemorySegment right = x.segment();
    MemorySegment dots = out.segment();
    int heads = out.columns();
    int width = x.columns() / heads;
    forEachRow(
        indptr,
        out,
        (row, first, end) -> {
          for (long edge = first; edge < end; edge++) {
            long source = sources.getAtIndex(JAVA_INT, edge);
            for (int head = 0; head < heads; head++) {
              set(
                  dots,
                  edge * heads + head,
                  dot(
                      left,
                      (row * heads + head) * width,
                      right,
                      (source * heads + head) * width,
                      width));
            }
          }
        });
  }

  @Override
  public void normalizeRows(Tensor x, Tensor out) {
    Matrix in = new Matrix(x);
    Matrix shares = new Matrix(out);
    int columns = x.columns();
    Parallel.forRanges(
        x.rows(),
        columns,
        (from, to) -> {
          float[] values = new float[columns];
          for (long row = from; row < to; row++) {
            in.read(row * columns, values, 0, columns);
            normalize(values);
            shares.write(row * columns, values, 0, columns);
          }
        });
  }

  private static void normalize(float[] values) {
    float sum = 0;
    for (float value : values) {
      sum += Math.abs(value);
    }
    float divisor = sum == 0 ? 1 : sum;
    for (int i = 0; i < values.length; i++) {
      values[i] /= divisor;
    }
  }

  /** Loops over all values, and not those of one head, are the ones that run as SIMD. */
  private static void softmax(float[] values, int count, int heads, float leak) {
    for (int i = 0; i < count; i++) {
      values[i] = Math.max(values[i], leak * values[i]);
    }
    for (int head = 0; head < heads; head++) {
      float highest = Float.NEGATIVE_INFINITY;
      for (int i = head; i < count; i += heads) {
        highest = values[i] > highest ? values[i] : highest;
      }
      for (int i = head; i < count; i += heads) {
        values[i] -= highest;
      }
    }
    FloatOps.BEST.exp(values, LEAST_EXPONENT, count);
    for (int head = 0; head < heads; head++) {
      float sum = 0;
      for (int i = head; i < count; i += heads) {
        sum += values[i];
      }
      for (int i = head; i < count; i += heads) {
        values[i] /= sum;
      }
    }
  }

  private static float dot(MemorySegment a, long atA, MemorySegment b, long atB, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) {
      sum = Fma.of(get(a, atA + i), get(b, atB + i), sum);
    }
    return sum;
  }

  /** The size of {@code perEdge} stands for the work there is. */
  private static void forEachRow(Tensor indptr, Tensor perEdge, RowWork work) {
    MemorySegment starts = indptr.segment();
    long rows = indptr.rows() - 1;
    Parallel.forRanges(
        rows,
        perEdge.bytes() / Math.max(1, rows),
        (from, to) -> {
          for (long row = from; row < to; row++) {
            work.run(row, starts.getAtIndex(JAVA_INT, row), starts.getAtIndex(JAVA_INT, row + 1));
          }
        });
  }

  private static float get(MemorySegment floats, long index) {
    return floats.getAtIndex(JAVA_FLOAT, index);
  }

  private static void set(MemorySegment floats, long index, float value) {
    floats.setAtIndex(JAVA_FLOAT, index, value);
  }
}
