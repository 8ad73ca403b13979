package io.graphflux.internal.kernels;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.Backend;

/**
 * What graph convolution and attention need besides {@link MathKernels}, whose rules hold here too.
 * Each kernel is a loop over independent rows, with sums in ascending order.
 *
 * <p>An {@code indptr} and its {@code indices} are int32: the edges of row {@code i} are those from
 * {@code indptr[i]} up to {@code indptr[i + 1]}. A matrix with <em>heads</em> has its columns in
 * that many equal groups.
 */
public interface PropagationKernels {
  static PropagationKernels on(Device device) {
    return Backend.of(device).kernels(PropagationKernels.class);
  }

  /** Writes the int32 1 for each edge between two rows with the same int32 id, and 0 for others. */
  void markLoops(Tensor indptr, Tensor indices, Tensor ids, Tensor out);

  /**
   * Copies the edges, and ends each row {@code i} with one more, from {@code i}. So {@code
   * outIndptr[i] = indptr[i] + i}.
   */
  void addSelfLoops(Tensor indptr, Tensor indices, Tensor outIndptr, Tensor outIndices);

  /**
   * GCN's weights for edges that {@link #addSelfLoops} gave. With the int32 {@code degrees} {@code
   * d} of the sources, the edge from {@code j} into {@code i} gets {@code 1 / sqrt((d[i] + 1) *
   * (d[j] + 1))}. All but the last edge of a row are also multiplied by {@code d[i]} over their
   * number, which makes up for sampling.
   */
  void symmetricWeights(Tensor indptr, Tensor indices, Tensor degrees, Tensor out);

  /**
   * For each column of {@code scores}, which has a row per edge, the softmax over each row's edges
   * of {@code score > 0 ? score : leak * score}, with a leak between 0 and 1.
   */
  void edgeSoftmax(Tensor indptr, Tensor scores, float leak, Tensor out);

  /**
   * Turns {@code gradient}, in place, from that of the result {@code shares} of {@link
   * #edgeSoftmax} into that of its {@code scores}: {@code share * (gradient - sum of share *
   * gradient over the row's edges) * (score > 0 ? 1 : leak)}.
   */
  void edgeSoftmaxGradient(
      Tensor indptr, Tensor scores, float leak, Tensor shares, Tensor gradient);

  /**
   * Head {@code h} of row {@code i} of {@code out} is the sum, over the row's edges {@code e}, of
   * {@code weights[e][h]} times head {@code h} of {@code x[indices[e]]}.
   */
  void sumHeads(Tensor indptr, Tensor indices, Tensor weights, Tensor x, Tensor out);

  /**
   * For each edge {@code e} of each row {@code i}, {@code out[e][h]} is the dot product of the
   * heads {@code h} of {@code rows[i]} and {@code x[indices[e]]}.
   */
  void dotHeads(Tensor indptr, Tensor indices, Tensor rows, Tensor x, Tensor out);

  /**
   * Each row of {@code x} over the sum of its absolute values. A row of zeros stays zeros. It may
   * be in place.
   */
  void normalizeRows(Tensor x, Tensor out);
}
