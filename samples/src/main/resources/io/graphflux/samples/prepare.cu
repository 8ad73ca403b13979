// The kernel of JCublasTraining. Compile it with: nvcc -ptx prepare.cu
//
// A block takes one seed. Its input is its own row and then the mean of its neighbours' rows, and
// its target is 1 for its class, which is an int64, and 0 for the others.
extern "C" __global__ void prepare(const float* x, const int* indptr, const int* indices, const long long* labels,
                                   int width, int classes, float* inputs, float* targets) {
  long long seed = blockIdx.x;
  int first = indptr[seed];
  int count = indptr[seed + 1] - first;
  for (int column = threadIdx.x; column < width; column += blockDim.x) {
    float sum = 0;
    for (int edge = first; edge < first + count; edge++) sum += x[1ll * indices[edge] * width + column];
    inputs[2 * seed * width + column] = x[seed * width + column];
    inputs[(2 * seed + 1) * width + column] = count == 0 ? 0 : sum / count;
  }
  for (int column = threadIdx.x; column < classes; column += blockDim.x) {
    targets[seed * classes + column] = column == labels[seed];
  }
}
