/** The stages, and the storage that feeds them. */
@SuppressWarnings({"module", "requires-automatic", "requires-transitive-automatic"})
module io.graphflux.stages {
  requires transitive io.graphflux.api;
  requires static micrometer.core;
  requires static jdk.incubator.vector;
  requires de.siegmar.fastcsv;
  requires jdk.unsupported;
  requires org.snakeyaml.engine;

  exports io.graphflux.cache;
  exports io.graphflux.dataset;
  exports io.graphflux.files;
  exports io.graphflux.history;
  exports io.graphflux.items;
  exports io.graphflux.metrics;
  exports io.graphflux.partition;
  exports io.graphflux.sampling;
  exports io.graphflux.stages;
  exports io.graphflux.testing;
  exports io.graphflux.internal.cpu to
      io.graphflux.training;
  exports io.graphflux.internal.files to
      io.graphflux.training;
  exports io.graphflux.internal.visibility to
      io.graphflux.training;

  provides io.graphflux.internal.kernels.CompactionKernels with
      io.graphflux.internal.cpu.CpuCompactionKernels;
  provides io.graphflux.internal.kernels.RowKernels with
      io.graphflux.internal.cpu.CpuRowKernels;
  provides io.graphflux.internal.kernels.SamplingKernels with
      io.graphflux.internal.cpu.CpuSamplingKernels;
}
