package io.graphflux.internal.cuda.kernels;

import static io.graphflux.internal.cuda.kernels.CudaMathKernels.size;
import static io.graphflux.internal.cuda.work.Work.written;

import io.graphflux.device.Tensor;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.kernels.PropagationKernels;

/** {@link PropagationKernels} in the model's stream. */
public record CudaPropagationKernels(Gpu gpu) implements PropagationKernels {
  @Override
  public void markLoops(Tensor indptr, Tensor indices, Tensor ids, Tensor out) {
    gpu.launch("markLoops", indices.rows(), indptr, indices, ids, written(out));
  }

  @Override
  public void addSelfLoops(Tensor indptr, Tensor indices, Tensor outIndptr, Tensor outIndices) {
    gpu.launch(
        "addSelfLoops",
        Math.max(indptr.rows(), indices.rows()),
        indptr,
        indices,
        written(outIndptr),
        written(outIndices));
  }

  @Override
  public void symmetricWeights(Tensor indptr, Tensor indices, Tensor degrees, Tensor out) {
    gpu.launch("symmetricWeights", size(out), indptr, indices, degrees, written(out));
  }

  @Override
  public void edgeSoftmax(Tensor indptr, Tensor scores, float leak, Tensor out) {
    int heads = scores.columns();
    gpu.launch(
        "edgeSoftmax", (indptr.rows() - 1) * heads, indptr, scores, heads, leak, written(out));
  }

  @Override
  public void edgeSoftmaxGradient(
      Tensor indptr, Tensor scores, float leak, Tensor shares, Tensor gradient) {
    int heads = scores.columns();
    gpu.launch(
        "edgeSoftmaxGradient",
        (indptr.rows() - 1) * heads,
        indptr,
        scores,
        heads,
        leak,
        shares,
        written(gradient));
  }

  @Override
  public void sumHeads(Tensor indptr, Tensor indices, Tensor weights, Tensor x, Tensor out) {
    int heads = weights.columns();
    gpu.launch(
        "sumRows",
        size(out),
        indptr,
        indices,
        weights,
        heads,
        x,
        out.columns(),
        false,
        written(out));
  }

  @Override
  public void dotHeads(Tensor indptr, Tensor indices, Tensor rows, Tensor x, Tensor out) {
    int heads = out.columns();
    gpu.launch(
        "dotHeads", size(out), indptr, indices, rows, x, heads, x.columns() / heads, written(out));
  }

  @Override
  public void normalizeRows(Tensor x, Tensor out) {
    gpu.launch(
        "normalizeRows", size(x) == 0 ? 0 : x.rows() * Work.WARP, x, x.columns(), written(out));
  }
}
