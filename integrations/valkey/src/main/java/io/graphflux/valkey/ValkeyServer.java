package io.graphflux.valkey;

import io.graphflux.dataset.Dataset;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.valkey.Connection;
import io.graphflux.internal.valkey.Endpoint;
import io.graphflux.internal.valkey.Loader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a Valkey or Redis server, or a cluster by any of its nodes. Immutable, safe on any
 * thread, and it holds no connection to close. A failure of the server or the network is an {@link
 * UncheckedIOException} that never shows the password.
 */
public final class ValkeyServer {
  private final Endpoint endpoint;

  private ValkeyServer(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  /**
   * The server at {@code valkey://[[user]:password@]host[:port][/database]}, with a time-out of 10
   * seconds. {@code valkeys} means TLS, and {@code redis} and {@code rediss} are the same. Without
   * a password in it, that in the variable {@code GRAPHFLUX_VALKEY_PASSWORD} is used. For TLS it
   * may end in {@code ?cacert=FILE&cert=FILE&key=FILE}: PEM files with the certificates to trust,
   * and with the client's own and its key.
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
    try (Connection connection = endpoint.connect(1)) {
      return new Loader(connection, name).load(features, null);
    }
  }

  /**
   * Copies a data set's features under its name, unless another data set's are there. The rows of
   * an earlier load from the same folder are replaced.
   */
  public long load(Dataset data) {
    try (Connection connection = endpoint.connect(1)) {
      return new Loader(connection, data.name()).load(data);
    }
  }

  /**
   * Connects to a data set's features, after comparing some rows with its own; open it with mapped
   * features, so that only those are read. The caller closes the store.
   */
  public ValkeyStore open(Dataset data) {
    return open(data.name(), data);
  }

  /** Connects to the features that were loaded under {@code name}. The caller closes the store. */
  public ValkeyStore open(String name) {
    return open(name, null);
  }

  private ValkeyStore open(String name, @Nullable Dataset data) {
    Connection connection = endpoint.connect(Runtime.getRuntime().availableProcessors());
    try {
      return new ValkeyStore(connection, new Loader(connection, name).open(data));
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
