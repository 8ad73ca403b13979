/** Reference models, and their training. */
@SuppressWarnings("module")
module io.graphflux.training {
  requires transitive io.graphflux.stages;
  requires static jdk.incubator.vector;

  exports io.graphflux.training;
  exports io.graphflux.internal.autograd to
      io.graphflux.spark;
  exports io.graphflux.internal.fit to
      io.graphflux.spark;
  exports io.graphflux.internal.inference to
      io.graphflux.spark;
  exports io.graphflux.internal.learner to
      io.graphflux.spark;

  uses io.graphflux.training.Model.Provider;

  provides io.graphflux.internal.kernels.MathKernels with
      io.graphflux.internal.math.CpuMath;
  provides io.graphflux.internal.kernels.PropagationKernels with
      io.graphflux.internal.math.CpuPropagationKernels;
  provides io.graphflux.training.Model.Provider with
      io.graphflux.internal.learner.Recipe.Provider;
}
