package io.graphflux.cli;

import io.graphflux.dataset.Dataset;
import io.graphflux.errors.Checks;
import io.graphflux.valkey.ValkeyServer;
import io.graphflux.valkey.ValkeyStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that name a Valkey or Redis server, and the features on it. */
final class ValkeyOptions {
  /** The client logs every attempt to reconnect. Held here, since the JDK keeps loggers weakly. */
  private static final java.util.logging.Logger CLIENT_LOG =
      java.util.logging.Logger.getLogger("io.lettuce");

  @Option(
      names = "--valkey",
      paramLabel = "URI",
      description =
          "Keep features on this server or cluster: valkey://[USER@]HOST[:PORT], or valkeys:// for TLS, with ?cert=FILE&key=FILE for a client certificate. GRAPHFLUX_VALKEY_PASSWORD logs in.")
  private @Nullable String uri;

  @Option(
      names = "--valkey-name",
      paramLabel = "NAME",
      description = "The name of the features there (default: the data set's).")
  private @Nullable String name;

  @Option(
      names = "--valkey-timeout",
      paramLabel = "SECONDS",
      description = "The limit for a request and its retries (default: 10).")
  private double seconds = 10;

  @Option(
      names = "--valkey-ca",
      paramLabel = "FILE",
      description = "PEM certificates to trust for TLS.")
  private @Nullable Path certificates;

  Optional<ValkeyServer> server() {
    if (uri == null && (name != null || certificates != null)) {
      throw Checks.refuse("--valkey-name and --valkey-ca need a server; add --valkey URI");
    } else if (uri == null) {
      return Optional.empty();
    }
    CLIENT_LOG.setLevel(java.util.logging.Level.OFF);
    ValkeyServer server =
        ValkeyServer.at(uri).timeout(Duration.ofMillis(Math.round(seconds * 1000)));
    return Optional.of(certificates == null ? server : server.trusting(certificates));
  }

  String name(Dataset data) {
    return name == null ? data.name() : name;
  }

  /** A name that the user gives is taken at its word. */
  ValkeyStore open(ValkeyServer server, Dataset data) {
    return name == null ? server.open(data) : server.open(name);
  }

  long load(ValkeyServer server, Dataset data) {
    return name == null ? server.load(data) : server.load(name, data.features());
  }
}
