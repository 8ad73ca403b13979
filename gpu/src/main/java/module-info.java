/** The CUDA device, and the scope for your own work on it. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module io.graphflux.gpu {
  requires transitive io.graphflux.api;
  requires transitive jcublas;
  requires transitive jcuda;

  exports io.graphflux.gpu;

  provides io.graphflux.accelerator.Accelerator.Provider with
      io.graphflux.internal.cuda.CudaProvider;
}
