package io.graphflux.internal.valkey;

import io.graphflux.errors.Checks;
import io.lettuce.core.RedisURI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;

/**
 * One server's address, and how to talk to it.
 *
 * @param timeout the limit for a request, with its retries
 * @param outage how long a server that cannot be reached is tried; at most the time-out
 */
public record Endpoint(RedisURI uri, Duration timeout, Duration outage, Tls tls) {
  private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(10);

  public Endpoint {
    if (timeout.compareTo(Duration.ofMillis(1)) < 0 || timeout.compareTo(Duration.ofDays(1)) > 0) {
      throw Checks.refuse(
          "Valkey: the time-out is %s; use one from a millisecond to a day", timeout);
    }
    if (!uri.isSsl() && !tls.files().isEmpty()) {
      throw Checks.refuse(
          "Valkey: %s is given but the URI does not ask for TLS; start it with valkeys://",
          tls.files().values().iterator().next());
    }
  }

  public static Endpoint parse(String text) {
    String[] parts = text.split("\\?", 2);
    Tls tls = Tls.parse(parts.length == 1 ? "" : parts[1]);
    return new Endpoint(uriOf(withPassword(parts[0])), USUAL_TIMEOUT, USUAL_TIMEOUT, tls);
  }

  public Endpoint timeout(Duration limit) {
    return new Endpoint(uri, limit, limit, tls);
  }

  /** Waits longer for a server that is there, but not for one that has gone. */
  public Endpoint whenBusy(Duration limit) {
    return new Endpoint(uri, limit, outage, tls);
  }

  public Endpoint trusting(Path pemFile) {
    return new Endpoint(uri, timeout, outage, tls.with(Tls.TRUSTED, pemFile));
  }

  /** The caller closes it. */
  public Connection connect(int sockets) {
    return new Connection(this, sockets);
  }

  /** Without the password. */
  @Override
  public String toString() {
    return "Valkey at " + uri.getHost() + ":" + uri.getPort();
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
