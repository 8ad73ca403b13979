// The part of cuBLAS that GraphFlux calls: a column-major product, queued on the handle's stream.
#include <algorithm>
#include <bit>

#include "emulator.h"

using namespace emulator;

namespace {

enum Status { OK = 0, BAD_VALUE = 7, EXECUTION_FAILED = 13 };
constexpr int TF32_MATH = 3;

struct Handle {
  Stream* stream;
  uint64_t workspace;
  size_t workspaceBytes;
  int mathMode;
};

uint64_t matrixBytes(int rows, int columns, int leading) {
  return ((columns - 1ull) * leading + rows) * sizeof(float);
}

float toTf32(float value) { return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + 0x1000) & ~0x1fffu); }

// A dense column-major copy of a factor as the product sees it.
std::vector<float> load(const float* matrix, bool transposed, size_t rows, size_t columns, size_t leading, bool tf32) {
  std::vector<float> dense(rows * columns);
  for (size_t column = 0; column < columns; column++) {
    for (size_t row = 0; row < rows; row++) {
      float value = transposed ? matrix[row * leading + column] : matrix[column * leading + row];
      dense[column * rows + row] = tf32 ? toTf32(value) : value;
    }
  }
  return dense;
}
}  // namespace

extern "C" {

Status cublasCreate_v2(Handle** handle) {
  Guard guard(lock);
  if (checkContext()) return EXECUTION_FAILED;
  *handle = new Handle{};
  setting("handles")++;
  return OK;
}

Status cublasDestroy_v2(Handle* handle) {
  Guard guard(lock);
  delete handle;
  setting("handles")--;
  return OK;
}

// As in cuBLAS, a new stream drops the workspace.
Status cublasSetStream_v2(Handle* handle, Stream* stream) {
  *handle = {stream, 0, 0, handle->mathMode};
  return OK;
}

Status cublasSetWorkspace_v2(Handle* handle, uint64_t workspace, size_t bytes) {
  *handle = {handle->stream, workspace, bytes, handle->mathMode};
  return workspace % 256 == 0 ? OK : BAD_VALUE;
}

Status cublasSetMathMode(Handle* handle, int mode) {
  handle->mathMode = mode;
  return mode == 0 || mode == TF32_MATH ? OK : BAD_VALUE;
}

Status cublasSetPointerMode_v2(Handle*, int mode) { return mode == 0 ? OK : BAD_VALUE; }

Status cublasSgemm_v2(Handle* handle, int transposeA, int transposeB, int m, int n, int k, const float* alpha,
                      uint64_t a, int leadingA, uint64_t b, int leadingB, const float* beta, uint64_t c, int leadingC) {
  int rowsA = transposeA ? k : m, rowsB = transposeB ? n : k;
  if (std::min({m, n, k}) < 1 || leadingA < rowsA || leadingB < rowsB || leadingC < m) return BAD_VALUE;
  Operation operation("sgemm");
  if (handle->workspace != 0) operation.device(handle->workspace, handle->workspaceBytes, true);
  auto* left = static_cast<float*>(operation.device(a, matrixBytes(rowsA, transposeA ? m : k, leadingA), false, 4));
  auto* right = static_cast<float*>(operation.device(b, matrixBytes(rowsB, transposeB ? k : n, leadingB), false, 4));
  auto* out = static_cast<float*>(operation.device(c, matrixBytes(m, n, leadingC), true, 4));
  auto multiply = [=, alpha = *alpha, beta = *beta, tf32 = handle->mathMode == TF32_MATH] {
    std::vector<float> x = load(left, transposeA, m, k, leadingA, tf32);
    std::vector<float> y = load(right, transposeB, k, n, leadingB, tf32);
    for (int64_t j = 0; j < n; j++) {
      float* column = out + j * leadingC;
      for (int i = 0; i < m; i++) column[i] = beta == 0 ? 0 : beta * column[i];
      for (int64_t l = 0; l < k; l++) {
        float factor = alpha * y[j * k + l];
        for (int i = 0; i < m; i++) column[i] += x[l * m + i] * factor;
      }
    }
  };
  return operation.enqueue(handle->stream, multiply) == SUCCESS ? OK : EXECUTION_FAILED;
}

}  // extern "C"
