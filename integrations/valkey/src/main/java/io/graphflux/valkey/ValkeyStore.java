package io.graphflux.valkey;

import io.graphflux.features.FeatureStore;
import io.graphflux.internal.valkey.Connection;

/**
 * A connection to features on a server. Any thread may read or update them, and waits for the
 * answer. Whoever opens it closes it, from any thread, after the last read.
 */
public final class ValkeyStore implements AutoCloseable {
  private final Connection connection;
  private final FeatureStore features;

  ValkeyStore(Connection connection, FeatureStore features) {
    this.connection = connection;
    this.features = features;
  }

  /** The features, in the types they were loaded in. An update is written to the server. */
  public FeatureStore features() {
    return features;
  }

  /** Disconnects and ends the connection's threads. Closing again does nothing. */
  @Override
  public void close() {
    connection.close();
  }
}
