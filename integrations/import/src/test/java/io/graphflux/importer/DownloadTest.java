package io.graphflux.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.graphflux.fixtures.Certificates;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DownloadTest {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0);

  @TempDir Path folder;

  private final List<HttpServer> servers = new CopyOnWriteArrayList<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();

  @AfterEach
  void stop() {
    servers.forEach(server -> server.stop(0));
  }

  @Test
  void theProxyOfTheEnvironmentIsAskedWithItsLogin() throws IOException {
    String proxy =
        serve(
            HttpServer.create(ANY_PORT, 0),
            exchange -> {
              String login = exchange.getRequestHeaders().getFirst("Proxy-Authorization");
              exchange.getResponseHeaders().set("Proxy-Authenticate", "Basic realm=\"r\"");
              answer(exchange, "Basic dTpwQA==".equals(login) ? 200 : 407);
            });

    assertThat(fetch("http://files.invalid/a", Map.of("HTTP_PROXY", "http://u:p%40@" + proxy)))
        .hasContent("whole");
    assertThat(requests).containsOnly("http://files.invalid/a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "https://a.example/x | | secure.invalid/<unresolved>:8080",
        "http://a.example/x | | plain.invalid/<unresolved>:80",
        "https://a.example/x | b.example, .Example | DIRECT",
        "https://a.example/x | * | DIRECT",
        "https://a.example/x | ample | secure.invalid",
        "https://127.0.0.1/x | | DIRECT"
      })
  void theVariablesChooseAProxy(URI address, String exempt, String chosen) {
    Map<String, String> variables =
        Map.of(
            "https_proxy", "secure.invalid:8080",
            "http_proxy", "http://plain.invalid/",
            "no_proxy", exempt == null ? "" : exempt);
    assertThat(new Proxies(variables).select(address)).singleElement().asString().contains(chosen);
  }

  @Test
  void aProxyThatIsNotUnderstoodIsRefusedWithoutItsPassword() {
    assertThatThrownBy(
            () -> fetch("https://a.invalid/", Map.of("https_proxy", "socks5://u:hush@p")))
        .hasMessageContaining("https_proxy")
        .hasMessageNotContaining("hush");
  }

  @Test
  void aRedirectToHttpsIsFollowedButNotOneBack() throws Exception {
    SSLContext usual = SSLContext.getDefault();
    SSLContext tls = Certificates.forLoopback(folder).context();
    HttpsServer secure = HttpsServer.create(ANY_PORT, 0);
    secure.setHttpsConfigurator(new HttpsConfigurator(tls));
    String far = "https://127.0.0.1:" + secure.getAddress().getPort();
    String near = "http://" + serve(HttpServer.create(ANY_PORT, 0), to -> redirect(to, far + "/a"));
    secure.createContext("/back", exchange -> redirect(exchange, near));
    serve(secure, exchange -> answer(exchange, 200));
    SSLContext.setDefault(tls);
    try {
      assertThatThrownBy(() -> fetch(far + "/back", Map.of()))
          .hasMessageContaining("https to http");
      assertThat(fetch(near, Map.of())).hasContent("whole");
    } finally {
      SSLContext.setDefault(usual);
    }
  }

  @Test
  void aBusyServerIsGivenAPauseAndAMissingFileIsAskedForOnce() throws IOException {
    List<Long> times = new CopyOnWriteArrayList<>();
    String server =
        serve(
            HttpServer.create(ANY_PORT, 0),
            exchange -> {
              times.add(System.nanoTime());
              answer(exchange, times.size() == 1 ? 503 : 404);
            });

    assertThatThrownBy(() -> fetch("http://" + server, Map.of())).hasMessageContaining("404");
    assertThat(times).hasSize(2);
    assertThat(times.get(1) - times.get(0)).isGreaterThan(900_000_000);
  }

  @Test
  void roomForTheImportIsCheckedBeforeTheFirstByte() throws IOException {
    long half = Files.getFileStore(folder).getUsableSpace() / 2;
    String server =
        serve(
            HttpServer.create(ANY_PORT, 0),
            exchange -> {
              exchange.sendResponseHeaders(200, half);
              exchange.getResponseBody().flush();
            });

    assertThatThrownBy(() -> fetch("http://" + server, Map.of()))
        .hasMessageContainingAll("downloading and importing", "make room");
    assertThat(folder).isEmptyDirectory();
  }

  private Path fetch(String address, Map<String, String> variables) throws IOException {
    Path file = folder.resolve("a.zip");
    BuiltinDatasets.Listener nobody = new BuiltinDatasets.Listener() {};
    new Download(URI.create(address), file, 5, new Proxies(variables), nobody).run();
    return file;
  }

  private String serve(HttpServer server, HttpHandler handler) {
    server.createContext("/", handler);
    server.start();
    servers.add(server);
    return "127.0.0.1:" + server.getAddress().getPort();
  }

  private void redirect(HttpExchange exchange, String target) throws IOException {
    exchange.getResponseHeaders().set("Location", target);
    answer(exchange, 301);
  }

  private void answer(HttpExchange exchange, int status) throws IOException {
    requests.add(exchange.getRequestURI().toString());
    try (exchange) {
      exchange.sendResponseHeaders(status, 5);
      exchange.getResponseBody().write(Bytes.of("whole"));
    }
  }
}
