/** Mini-batches for DJL. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module io.graphflux.djl {
  requires transitive ai.djl.api;
  requires transitive io.graphflux.stages;
  requires static io.graphflux.training;

  exports io.graphflux.djl;
}
