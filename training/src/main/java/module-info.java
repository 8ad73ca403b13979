/** Reference models, and their training. */
@SuppressWarnings("module")
module io.graphflux.training {
  requires transitive io.graphflux.stages;
  requires static jdk.incubator.vector;
  requires jdk.management;

  exports io.graphflux.report;
  exports io.graphflux.training;

  provides io.graphflux.internal.kernels.MathKernels with
      io.graphflux.internal.math.CpuMath;
  provides io.graphflux.internal.kernels.PropagationKernels with
      io.graphflux.internal.math.CpuPropagationKernels;
}
