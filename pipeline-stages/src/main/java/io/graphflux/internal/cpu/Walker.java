package io.graphflux.internal.cpu;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Hash;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.kernels.SamplingKernels.WalkBias;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.function.IntUnaryOperator;

/**
 * Takes single steps of random walks.
 *
 * @param rowOf where {@code rows} has a node's out-edges
 */
public record Walker(Rows rows, IntUnaryOperator rowOf, WalkBias bias) {
  /** After this many rejected proposals, the row's weights are summed instead. */
  private static final int TRIES = 32;

  /** Gives the walker for a step, of the walks so far. */
  public interface Steps {
    Walker at(int step, Tensor walks);
  }

  /** Over the out-edges of all nodes. */
  public Walker(Adjacency edges, WalkBias bias) {
    this(new Rows(edges), node -> node, bias);
  }

  /** As {@link SamplingKernels#walks}, for {@code starts} on the host. */
  public static Tensor walk(Tensor starts, int length, long key, TensorLease lease, Steps steps) {
    int width = length + 1;
    Tensor walks = lease.allocate(starts.device(), DataType.INT32, starts.rows(), width);
    MemorySegment in = starts.segment();
    MemorySegment out = walks.segment();
    for (long walk = 0; walk < starts.rows(); walk++) {
      out.setAtIndex(Layouts.INT, walk * width, in.getAtIndex(Layouts.INT, walk));
    }
    // Step by step, not walk by walk, so that the walks' cache misses overlap.
    for (int step = 0; step < length; step++) {
      Walker walker = steps.at(step, walks);
      long stepKey = Hash.of(key, step);
      for (long walk = 0, at = step; walk < starts.rows(); walk++, at += width) {
        int previous = step == 0 ? -1 : out.getAtIndex(Layouts.INT, at - 1);
        out.setAtIndex(
            Layouts.INT,
            at + 1,
            walker.step(previous, out.getAtIndex(Layouts.INT, at), Hash.of(stepKey, walk)));
      }
    }
    return walks;
  }

  /** The next node, or -1 at a dead end. {@code previous} is -1 on the first step. */
  private int step(int previous, int node, long key) {
    long start = node < 0 ? 0 : rows.start(rowOf.applyAsInt(node));
    long end = node < 0 ? 0 : rows.end(rowOf.applyAsInt(node));
    if (start == end) {
      return -1;
    }
    int largest = Math.max(bias.back(), Math.max(bias.near(), bias.far()));
    for (int attempt = 0; attempt < TRIES; attempt++) {
      int next = rows.neighbor(start + Hash.below(Hash.of(key, 2L * attempt), end - start));
      if (previous < 0
          || bias.isUniform()
          || Hash.below(Hash.of(key, 2L * attempt + 1), largest) < weight(previous, next)) {
        return next;
      }
    }
    long total = 0;
    for (long at = start; at < end; at++) {
      total += weight(previous, rows.neighbor(at));
    }
    long ticket = Hash.below(Hash.of(key, 2L * TRIES), total);
    long at = start - 1;
    while (ticket >= 0) {
      ticket -= weight(previous, rows.neighbor(++at));
    }
    return rows.neighbor(at);
  }

  private int weight(int previous, int next) {
    if (next == previous) {
      return bias.back();
    }
    return rows.contains(rowOf.applyAsInt(previous), next) ? bias.near() : bias.far();
  }
}
