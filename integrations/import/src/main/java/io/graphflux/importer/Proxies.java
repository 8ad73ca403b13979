package io.graphflux.importer;

import io.graphflux.errors.Checks;
import java.io.IOException;
import java.net.Authenticator;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The proxies that {@code https_proxy}, {@code http_proxy} and {@code no_proxy} name, of which the
 * JDK knows nothing. Where they name none, the JVM's own settings hold.
 */
final class Proxies extends ProxySelector {
  private static final String LOOPBACK = "localhost|127(\\.\\d+){3}|\\[::1]";

  private final Map<String, String> environment;

  Proxies(Map<String, String> environment) {
    this.environment = environment;
  }

  @Override
  public List<Proxy> select(URI address) {
    String host = address.getHost().toLowerCase(Locale.ROOT);
    boolean exempt =
        Stream.of(variable("no_proxy").orElse("").toLowerCase(Locale.ROOT).split("[,\\s]+"))
            .map(name -> name.replaceAll("^\\*?\\.|:\\d+$", ""))
            .anyMatch(name -> name.equals("*") || host.equals(name) || host.endsWith("." + name));
    if (exempt || host.matches(LOOPBACK)) {
      return List.of(Proxy.NO_PROXY);
    }
    return proxy(address.getScheme())
        .map(
            at ->
                InetSocketAddress.createUnresolved(
                    at.getHost(), at.getPort() < 0 ? 80 : at.getPort()))
        .map(at -> List.of(new Proxy(Proxy.Type.HTTP, at)))
        .orElseGet(() -> ProxySelector.getDefault().select(address));
  }

  @Override
  public void connectFailed(URI address, SocketAddress proxy, IOException failure) {
    // There is no other proxy to prefer.
  }

  /** Gives the login in a proxy's address to that proxy, and to no server. */
  Authenticator login() {
    return new Authenticator() {
      @Override
      protected @Nullable PasswordAuthentication getPasswordAuthentication() {
        return proxy(getRequestingURL().getProtocol())
            .filter(_ -> getRequestorType() == RequestorType.PROXY)
            .map(URI::getUserInfo)
            .map(login -> (login.contains(":") ? login : login + ":").split(":", 2))
            .map(login -> new PasswordAuthentication(login[0], login[1].toCharArray()))
            .orElse(null);
      }
    };
  }

  private Optional<URI> proxy(String scheme) {
    String name = scheme.toLowerCase(Locale.ROOT) + "_proxy";
    return variable(name).map(text -> parse(name, text));
  }

  /** No message repeats the address, which may hold a password. */
  private static URI parse(String name, String text) {
    try {
      URI proxy = URI.create(text.contains("://") ? text : "http://" + text);
      if (proxy.getHost() != null && "http".equalsIgnoreCase(proxy.getScheme())) {
        return proxy;
      }
    } catch (IllegalArgumentException _) {
      // Refused below.
    }
    throw Checks.refuse(
        "the variable %s is not understood; write http://[user:password@]host:port, and percent-encode the password",
        name);
  }

  private Optional<String> variable(String name) {
    return Stream.of(name, name.toUpperCase(Locale.ROOT))
        .map(spelling -> environment.getOrDefault(spelling, "").strip())
        .filter(value -> !value.isEmpty())
        .findFirst();
  }
}
