/** Features on a Valkey or Redis server. */
@SuppressWarnings({"module", "requires-automatic"})
module io.graphflux.valkey {
  requires transitive io.graphflux.stages;
  requires io.netty.common;
  requires io.netty.handler;
  requires lettuce.core;

  exports io.graphflux.valkey;
  exports io.graphflux.internal.valkey to
      io.graphflux.spark;
}
