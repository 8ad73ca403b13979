package io.graphflux.internal.kernels;

import io.graphflux.device.Tensor;

/** A tensor that gathers contributions, and how the next one is to be written. */
public record Sum(Tensor tensor, MathKernels.Write write) {}
