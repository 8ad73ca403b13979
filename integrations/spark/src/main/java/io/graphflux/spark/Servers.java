package io.graphflux.spark;

import io.graphflux.errors.Checks;
import io.graphflux.internal.valkey.Endpoint;
import io.graphflux.internal.valkey.ValkeyShards;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Valkey servers, and the size of each cache that an executor keeps in front of them. */
record Servers(List<String> uris, long cacheBytes) implements Serializable {
  /** Long enough for a server that is busy with every executor's largest layer. */
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  Servers {
    uris = List.copyOf(uris);
    Checks.atLeast("Valkey", "the number of servers", uris.size(), 1);
    Checks.atLeast("Valkey", "the cache's size in bytes", cacheBytes, 0);
    uris.forEach(Endpoint::parse);
  }

  /** The caller closes it. */
  ValkeyShards connect() {
    return ValkeyShards.connect(
        uris.stream().map(uri -> Endpoint.parse(uri).whenBusy(TIMEOUT)).toList());
  }

  /** The executor's connections, which stay open until it ends. */
  ValkeyShards resident() {
    return Resident.get("valkey", uris, ValkeyShards.class, this::connect);
  }

  /** Rows that must all exist. */
  List<byte[]> read(List<ValkeyShards.RowKey> keys) {
    List<Optional<byte[]>> rows = resident().read(keys);
    int missing = rows.indexOf(Optional.empty());
    if (missing >= 0) {
      throw new IllegalStateException(
          this
              + " has no row "
              + keys.get(missing).row()
              + " of "
              + keys.get(missing).table()
              + "; call removeFromValkey and load it again, on servers that evict no keys");
    }
    return rows.stream().map(Optional::orElseThrow).toList();
  }

  /** Without the passwords. */
  @Override
  public String toString() {
    return uris.stream().map(Endpoint::parse).toList().toString();
  }
}
