/** A graph that changes while it is sampled, and scoring on it. */
module io.graphflux.live {
  requires transitive io.graphflux.training;
  requires com.google.gson;
  requires static com.google.errorprone.annotations;

  exports io.graphflux.live;
}
