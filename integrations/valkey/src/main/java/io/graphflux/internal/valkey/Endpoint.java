package io.graphflux.internal.valkey;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.lettuce.core.RedisURI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/** One server's address, the limit for a request, and any certificates to trust for TLS. */
public record Endpoint(RedisURI uri, Duration timeout, Optional<Path> certificates) {
  public Endpoint {
    if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(1)) > 0) {
      throw Checks.refuse(
          "Valkey: the time-out is %s; use one from a millisecond to a day", timeout);
    }
  }

  public static Endpoint parse(String text) {
    return new Endpoint(uriOf(withPassword(text)), Duration.ofSeconds(10), Optional.empty());
  }

  public Endpoint timeout(Duration limit) {
    return new Endpoint(uri, limit, certificates);
  }

  public Endpoint trusting(Path pemFile) {
    if (!uri.isSsl()) {
      throw Checks.refuse(
          "Valkey: %s is given but the URI does not ask for TLS; start it with valkeys://",
          pemFile);
    }
    var _ = Io.regularFile(pemFile);
    return new Endpoint(uri, timeout, Optional.of(pemFile));
  }

  /** The caller closes it. */
  public Connection connect(int sockets) {
    return Connection.open(uri, timeout, certificates, sockets);
  }

  /** Without the password. */
  @Override
  public String toString() {
    return Connection.describe(uri);
  }

  /** An address without a password, such as {@code valkey://user:@host}, gets the variable's. */
  private static String withPassword(String text) {
    String password = Objects.requireNonNullElse(System.getenv("GRAPHFLUX_VALKEY_PASSWORD"), "");
    String encoded = URLEncoder.encode(password, StandardCharsets.UTF_8).replace("+", "%20");
    return password.isEmpty()
        ? text
        : text.replaceFirst("^(\\w+://)(?:([^:@/]*):?@)?(?=[^@]*$)", "$1$2:" + encoded + "@");
  }

  private static RedisURI uriOf(String text) {
    try {
      String redis = text.replaceFirst("^valkey", "redis");
      // With a stray / or @ in the password, a lenient parser would take part of it for the host.
      if (redis.matches(
          "rediss?://([^@/?#]*@)?(\\[[\\p{XDigit}:.]+]|[\\w.-]+)(:\\d{1,5})?(/\\d*)?")) {
        return RedisURI.create(redis);
      }
    } catch (IllegalArgumentException _) {
      // Its message would repeat the password.
    }
    throw Checks.refuse(
        "Valkey: the URI is not understood; write"
            + " valkey://[[user]:password@]host[:port][/database], or valkeys:// for TLS, and"
            + " percent-encode the password");
  }
}
