package io.graphflux.internal.cpu;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.graph.EdgeTest;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** {@link SamplingKernels} for host memory. */
public final class CpuSamplingKernels implements SamplingKernels {
  private final ScratchPool<NeighborSampler> samplers =
      new ScratchPool<>(() -> new NeighborSampler(LaborChooser.fastest()));

  @Override
  public Picks sample(
      Adjacency graph, Nodes nodes, Draw draw, @Nullable Picks kept, TensorLease lease) {
    Supplier<Picks> work =
        () -> samplers.use(sampler -> sampler.sample(graph, nodes, draw, kept, lease));
    return draw.method() instanceof Draw.Own ? work.get() : BriefAccess.call(work);
  }

  @Override
  public Tensor degrees(
      Adjacency graph, Nodes nodes, Draw.Filter filter, boolean loops, TensorLease lease) {
    Tensor degrees = lease.allocate(nodes.ids().device(), DataType.INT32, nodes.count(), 1);
    Candidates candidates = new Candidates(graph, filter);
    MemorySegment ids = nodes.ids().segment();
    MemorySegment rows = nodes.rows().segment();
    MemorySegment trees = nodes.trees() == null ? null : nodes.trees().segment();
    MemorySegment out = degrees.segment();
    for (int i = 0; i < nodes.count(); i++) {
      int node = ids.getAtIndex(Layouts.INT, i);
      candidates.load(
          rows.getAtIndex(Layouts.INT, i),
          node,
          trees == null ? 0 : trees.getAtIndex(Layouts.INT, i));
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
    Rows rows = new Rows(graph);
    EdgeTest edges = (source, node, _) -> rows.contains(node, source);
    return new NegativeSampler(
            graph.destinationCount(), byDegree ? rows : null, trueOnly ? edges : null)
        .draw(pairs, count, key, lease);
  }

  @Override
  public Tensor walks(
      List<Adjacency> steps, Tensor starts, WalkBias bias, long key, TensorLease lease) {
    return Walker.walk(
        starts, steps.size(), key, lease, (step, _) -> new Walker(steps.get(step), bias));
  }
}
