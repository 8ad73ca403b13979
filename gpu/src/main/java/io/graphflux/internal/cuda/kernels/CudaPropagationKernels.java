package io.graphflux.internal.cuda.kernels;

import static io.graphflux.internal.cuda.kernels.CudaMathKernels.size;

import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.kernels.PropagationKernels;

/** {@link PropagationKernels} in the model's stream. */
public record CudaPropagationKernels(Gpu gpu) implements PropagationKernels {
  @Override
  public void markLoops(Tensor indptr, Tensor indices, Tensor ids, Tensor out) {
    try (Work work = gpu.beginModel("markLoops")) {
      work.launch(
          "markLoops",
          indices.rows(),
          work.read(indptr),
          work.read(indices),
          work.read(ids),
          work.write(out));
    }
  }

  @Override
  public void addSelfLoops(Tensor indptr, Tensor indices, Tensor outIndptr, Tensor outIndices) {
    try (Work work = gpu.beginModel("addSelfLoops")) {
      work.launch(
          "addSelfLoops",
          Math.max(indptr.rows(), indices.rows()),
          work.read(indptr),
          work.read(indices),
          work.write(outIndptr),
          work.write(outIndices));
    }
  }

  @Override
  public void symmetricWeights(Tensor indptr, Tensor indices, Tensor degrees, Tensor out) {
    try (Work work = gpu.beginModel("symmetricWeights")) {
      work.launch(
          "symmetricWeights",
          size(out),
          work.read(indptr),
          work.read(indices),
          work.read(degrees),
          work.write(out));
    }
  }

  @Override
  public void edgeSoftmax(Tensor indptr, Tensor scores, float leak, Tensor out) {
    int heads = scores.columns();
    try (Work work = gpu.beginModel("edgeSoftmax")) {
      work.launch(
          "edgeSoftmax",
          (indptr.rows() - 1) * heads,
          work.read(indptr),
          work.read(scores),
          heads,
          leak,
          work.write(out));
    }
  }

  @Override
  public void edgeSoftmaxGradient(
      Tensor indptr, Tensor scores, float leak, Tensor shares, Tensor gradient) {
    int heads = scores.columns();
    try (Work work = gpu.beginModel("edgeSoftmaxGradient")) {
      work.launch(
          "edgeSoftmaxGradient",
          (indptr.rows() - 1) * heads,
          work.read(indptr),
          work.read(scores),
          heads,
          leak,
          work.read(shares),
          work.write(gradient));
    }
  }

  @Override
  public void sumHeads(Tensor indptr, Tensor indices, Tensor weights, Tensor x, Tensor out) {
    CudaMathKernels.sumRows(
        gpu, indptr, indices, weights, weights.columns(), x, out, MathKernels.Write.REPLACE);
  }

  @Override
  public void dotHeads(Tensor indptr, Tensor indices, Tensor rows, Tensor x, Tensor out) {
    int heads = out.columns();
    try (Work work = gpu.beginModel("dotHeads")) {
      work.launch(
          "dotHeads",
          size(out),
          work.read(indptr),
          work.read(indices),
          work.read(rows),
          work.read(x),
          heads,
          x.columns() / heads,
          work.write(out));
    }
  }

  @Override
  public void normalizeRows(Tensor x, Tensor out) {
    try (Work work = gpu.beginModel("normalizeRows")) {
      work.launch(
          "normalizeRows",
          size(x) == 0 ? 0 : x.rows() * Work.WARP,
          work.read(x),
          x.columns(),
          work.write(out));
    }
  }
}
