package io.graphflux.valkey;

import io.graphflux.features.FeatureStore;
import io.graphflux.internal.valkey.Connection;
import io.graphflux.internal.valkey.Endpoint;
import io.graphflux.internal.valkey.Loader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * How to reach one Valkey or Redis server. Immutable, safe on any thread, and it holds no
 * connection to close. A failure of the server or the network is an {@link UncheckedIOException}
 * that never shows the password.
 */
public final class ValkeyServer {
  private final Endpoint endpoint;

  private ValkeyServer(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /**
   * The server at {@code valkey://[[user]:password@]host[:port][/database]}, with a time-out of 10
   * seconds. {@code valkeys} means TLS, and {@code redis} and {@code rediss} are the same.
   */
  public static ValkeyServer at(String uri) {
    return new ValkeyServer(Endpoint.parse(uri));
  }

  /** How long one request may take, retries included; a restart within most of it is survived. */
  public ValkeyServer timeout(Duration limit) {
    return new ValkeyServer(endpoint.timeout(limit));
  }

  /** Trusts the certificates in this PEM file for TLS, in place of the JVM's. */
  public ValkeyServer trusting(Path pemFile) {
    return new ValkeyServer(endpoint.trusting(pemFile));
  }

  /**
   * Copies {@code features} to the server under {@code name}, and returns the rows written. What
   * was under that name serves until the copy is whole, and is then deleted.
   */
  public long load(String name, FeatureStore features) {
    try (Connection connection = endpoint.connect()) {
      return Loader.load(connection, name, features);
    }
  }

  /** Connects to the features that were loaded under {@code name}. The caller closes the store. */
  public ValkeyStore open(String name) {
    Connection connection = endpoint.connect();
    try {
      return new ValkeyStore(connection, Loader.open(connection, name));
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
