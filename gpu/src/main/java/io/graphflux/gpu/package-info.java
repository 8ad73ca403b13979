/**
 * Your own JCuda and JCublas code, on batches that are on the GPU. A {@link
 * io.graphflux.gpu.CudaWork} gives pointers and a stream, and orders your kernels with the
 * loader's. It alone gives out raw addresses, so here a kernel of yours can spoil the CUDA context.
 */
@NullMarked
package io.graphflux.gpu;

import org.jspecify.annotations.NullMarked;
