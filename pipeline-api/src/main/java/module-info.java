/** Batches, tensors, memory and the stage operator. */
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.graphflux.api {
  requires transitive io.netty.buffer;
  requires transitive org.jspecify;
  requires transitive org.reactivestreams;
  requires transitive reactor.core;
  requires static com.google.errorprone.annotations;
  requires jdk.jfr;
  requires jdk.management;

  exports io.graphflux.accelerator;
  exports io.graphflux.batch;
  exports io.graphflux.device;
  exports io.graphflux.errors;
  exports io.graphflux.features;
  exports io.graphflux.graph;
  exports io.graphflux.pipeline;
  exports io.graphflux.internal to
      io.graphflux.gpu,
      io.graphflux.stages,
      io.graphflux.training;
  exports io.graphflux.internal.batch to
      io.graphflux.stages,
      io.graphflux.training;
  exports io.graphflux.internal.features to
      io.graphflux.gpu,
      io.graphflux.stages,
      io.graphflux.training;
  exports io.graphflux.internal.flow to
      io.graphflux.gpu,
      io.graphflux.stages;
  exports io.graphflux.internal.graph to
      io.graphflux.stages,
      io.graphflux.training;
  exports io.graphflux.internal.kernels to
      io.graphflux.gpu,
      io.graphflux.stages,
      io.graphflux.training;
  exports io.graphflux.internal.memory to
      io.graphflux.gpu,
      io.graphflux.stages,
      io.graphflux.training;

  uses io.graphflux.accelerator.Accelerator.Provider;
  uses io.graphflux.device.Device.Provider;
  uses io.graphflux.graph.Graph.Provider;
  uses io.graphflux.internal.kernels.CompactionKernels;
  uses io.graphflux.internal.kernels.MathKernels;
  uses io.graphflux.internal.kernels.PropagationKernels;
  uses io.graphflux.internal.kernels.RowKernels;
  uses io.graphflux.internal.kernels.SamplingKernels;

  provides io.graphflux.device.Device.Provider with
      io.graphflux.internal.memory.HostTensors;
  provides io.graphflux.graph.Graph.Provider with
      io.graphflux.internal.graph.GraphBuilder;
}
