package io.graphflux.internal.cpu;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Hash;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@link SamplingKernels} for host memory. */
public final class CpuSamplingKernels implements SamplingKernels {
  private final ScratchPool<NeighborSampler> samplers =
      new ScratchPool<>(() -> new NeighborSampler(LaborChooser.fastest()));

  @Override
  public Picks sample(
      Adjacency graph, Nodes nodes, Draw draw, @Nullable Picks kept, TensorLease lease) {
    return samplers.use(sampler -> sampler.sample(graph, nodes, draw, kept, lease));
  }

  @Override
  public Tensor degrees(
      Adjacency graph, Nodes nodes, Draw.Filter filter, boolean loops, TensorLease lease) {
    Tensor degrees = lease.allocate(nodes.ids().device(), DataType.INT32, nodes.count(), 1);
    Candidates candidates = new Candidates(graph, filter);
    MemorySegment ids = nodes.ids().segment();
    MemorySegment trees = nodes.trees() == null ? null : nodes.trees().segment();
    MemorySegment out = degrees.segment();
    for (int i = 0; i < nodes.count(); i++) {
      int node = ids.getAtIndex(Layouts.INT, i);
      candidates.load(node, node, trees == null ? 0 : trees.getAtIndex(Layouts.INT, i));
      out.setAtIndex(Layouts.INT, i, candidates.count() - (loops ? candidates.countFrom(node) : 0));
    }
    return degrees;
  }

  @Override
  public Tensor negatives(
      Adjacency graph,
      Tensor pairs,
      int count,
      boolean byDegree,
      boolean trueOnly,
      long key,
      TensorLease lease) {
    Tensor negatives = lease.allocate(pairs.device(), DataType.INT32, pairs.rows() * count, 2);
    NegativeSampler sampler =
        new NegativeSampler(new Rows(graph), graph.destinationCount(), byDegree, trueOnly);
    MemorySegment in = pairs.segment();
    MemorySegment out = negatives.segment();
    for (long row = 0; row < negatives.rows(); row++) {
      int source = in.getAtIndex(Layouts.INT, row / count * 2);
      int destination =
          sampler.draw(source, in.getAtIndex(Layouts.INT, row / count * 2 + 1), Hash.of(key, row));
      out.setAtIndex(Layouts.INT, 2 * row, source);
      out.setAtIndex(Layouts.INT, 2 * row + 1, destination);
    }
    return negatives;
  }

  @Override
  public Tensor walks(
      List<Adjacency> steps, Tensor starts, WalkBias bias, long key, TensorLease lease) {
    int width = steps.size() + 1;
    Tensor walks = lease.allocate(starts.device(), DataType.INT32, starts.rows(), width);
    MemorySegment in = starts.segment();
    MemorySegment out = walks.segment();
    for (long walk = 0; walk < starts.rows(); walk++) {
      out.setAtIndex(Layouts.INT, walk * width, in.getAtIndex(Layouts.INT, walk));
    }
    // Step by step, not walk by walk, so that the walks' cache misses overlap.
    for (int step = 0; step < steps.size(); step++) {
      Walker walker = new Walker(new Rows(steps.get(step)), bias);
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
}
