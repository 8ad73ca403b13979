// Graph convolution and attention. Each result has one thread, which takes its sums in order.
#pragma once
#include "span.cuh"

KERNEL(markLoops, In<int> indptr, In<int> indices, In<int> ids, Out<int> out) {
  FOR_EACH(edge, indices.size()) out.set(edge, ids[indices[edge]] == ids[rowHolding(indptr, edge)]);
}

KERNEL(addSelfLoops, In<int> indptr, In<int> indices, Out<int> outIndptr, Out<int> outIndices) {
  FOR_EACH(row, indptr.size()) {
    outIndptr.set(row, indptr[row] + row);
    if (row > 0) outIndices.set(indptr[row] + row - 1, row - 1);
  }
  FOR_EACH(edge, indices.size()) outIndices.set(edge + rowHolding(indptr, edge), indices[edge]);
}

KERNEL(symmetricWeights, In<int> indptr, In<int> indices, In<int> degrees, Out<float> out) {
  FOR_EACH(edge, out.size()) {
    Long row = rowHolding(indptr, edge);
    Range edges = rowOf(indptr, row, out.size());
    double degree = degrees[row];
    double sourceDegree = degrees[indices[edge]];
    double sampling = edge < edges.end - 1 ? degree / (edges.size() - 1) : 1;
    out.set(edge, sampling / sqrt((degree + 1) * (sourceDegree + 1)));
  }
}

KERNEL(edgeSoftmax, In<int> indptr, In<float> scores, Long heads, double leak, Out<float> out) {
  FOR_EACH(i, (indptr.size() - 1) * heads) {
    Range edges = rowOf(indptr, i / heads, scores.size() / heads);
    Range own{edges.begin * heads + i % heads, edges.end * heads};
    auto score = [&](Long at) { return scores[at] > 0 ? scores[at] : static_cast<float>(leak) * scores[at]; };
    float largest = -INFINITY;
    for (Long at = own.begin; at < own.end; at += heads) largest = fmaxf(largest, score(at));
    float sum = 0;
    for (Long at = own.begin; at < own.end; at += heads) sum += expf(score(at) - largest);
    for (Long at = own.begin; at < own.end; at += heads) out.set(at, expf(score(at) - largest) / sum);
  }
}

KERNEL(edgeSoftmaxGradient, In<int> indptr, In<float> scores, Long heads, double leak, In<float> shares,
       Out<float> gradient) {
  FOR_EACH(i, (indptr.size() - 1) * heads) {
    Range edges = rowOf(indptr, i / heads, scores.size() / heads);
    Range own{edges.begin * heads + i % heads, edges.end * heads};
    float mean = 0;
    for (Long at = own.begin; at < own.end; at += heads) mean += shares[at] * gradient[at];
    for (Long at = own.begin; at < own.end; at += heads) {
      gradient.set(at, shares[at] * (gradient[at] - mean) * (scores[at] > 0 ? 1 : static_cast<float>(leak)));
    }
  }
}

KERNEL(dotHeads, In<int> indptr, In<int> indices, In<float> rows, In<float> x, Long heads, Long width, Out<float> out) {
  FOR_EACH(i, out.size()) {
    Long edge = i / heads;
    Long left = (rowHolding(indptr, edge) * heads + i % heads) * width;
    Long right = (indices[edge] * heads + i % heads) * width;
    float sum = 0;
    for (Long c = 0; c < width; c++) sum = fmaf(rows[left + c], x[right + c], sum);
    out.set(i, sum);
  }
}

KERNEL(normalizeRows, In<float> x, Long columns, Out<float> out) {
  FOR_EACH_BY_WARP(row, x.size() / columns) {
    Range own{row * columns + lane(), (row + 1) * columns};
    float sum = 0;
    for (Long at = own.begin; at < own.end; at += WARP) sum += fabsf(x[at]);
    sum = sumWarp(sum);
    for (Long at = own.begin; at < own.end; at += WARP) out.set(at, sum == 0 ? 0 : x[at] / sum);
  }
}
