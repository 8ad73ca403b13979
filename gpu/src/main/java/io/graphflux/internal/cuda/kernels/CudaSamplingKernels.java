package io.graphflux.internal.cuda.kernels;

import static io.graphflux.internal.cuda.work.Work.written;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.Span;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.memory.TensorLease;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@link SamplingKernels} for a graph on the GPU or in pinned memory. */
public record CudaSamplingKernels(Gpu gpu) implements SamplingKernels {
  @Override
  public Picks sample(
      Adjacency graph, Nodes nodes, Draw draw, @Nullable Picks kept, TensorLease lease) {
    try (Work work = begin(graph, "sample")) {
      return new LayerDraw(gpu, work, graph, draw).run(nodes, kept, lease);
    }
  }

  @Override
  public Tensor degrees(
      Adjacency graph, Nodes nodes, Draw.Filter filter, boolean loops, TensorLease lease) {
    Tensor degrees = gpu.ints(lease, nodes.count());
    gpu.launch(
        "countDegrees",
        nodes.count(),
        rows(graph),
        Arrays.asList(
            graph.times(),
            filter.timeBounds(),
            filter.weights(),
            filter.excluded(),
            nodes.ids(),
            nodes.trees()),
        loops,
        written(degrees));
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
    Tensor negatives = lease.allocate(gpu.device(), DataType.INT32, pairs.rows() * count, 2);
    try (Work work = begin(graph, "negatives")) {
      List<Tensor> rows = rows(graph);
      Span in = work.read(pairs);
      Span out = work.write(negatives);
      work.launch("drawNegatives", negatives.rows(), rows, in, count, byDegree, trueOnly, key, out);
      if (trueOnly) {
        work.launch(
            "drawRareNegatives", negatives.rows() * Work.WARP, rows, in, count, byDegree, key, out);
      }
      work.await();
    }
    return negatives;
  }

  @Override
  public Tensor walks(
      List<Adjacency> steps, Tensor starts, WalkBias bias, long key, TensorLease lease) {
    int width = steps.size() + 1;
    Tensor walks = lease.allocate(gpu.device(), DataType.INT32, starts.rows(), width);
    try (Work work = gpu.begin(gpu.lanes().sampling(), "walks")) {
      Span out = work.write(walks);
      work.launch("startWalks", starts.rows(), starts, width, out);
      for (int step = 0; step < steps.size(); step++) {
        work.launch(
            "stepWalks",
            starts.rows(),
            rows(steps.get(step)),
            List.of(bias.back(), bias.near(), bias.far()),
            key,
            step,
            width,
            out);
      }
      work.await();
    }
    return walks;
  }

  private Work begin(Adjacency graph, String action) {
    gpu.device().requireReadable("the graph", graph.indptr().device());
    return gpu.begin(gpu.lanes().sampling(), action);
  }

  private static List<Tensor> rows(Adjacency graph) {
    return List.of(graph.indptr(), graph.indices());
  }
}
