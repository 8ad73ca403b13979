/** Mini-batches for DJL. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module io.graphflux.djl {
  requires transitive ai.djl.api;
  requires transitive io.graphflux.stages;

  exports io.graphflux.djl;
}
