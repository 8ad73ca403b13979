package io.graphflux.importer;

import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_PARTIAL;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.graphflux.files.Draft;
import io.graphflux.files.Io;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Flow;
import java.util.concurrent.TimeoutException;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;

/**
 * Fetches one file over HTTP. What has arrived is kept as {@code NAME.part}, beside the server's
 * tag for that version of the file, and is continued only if the tag still holds.
 *
 * @param room the disk space that the file leads to in all, as a multiple of its size
 */
record Download(
    URI address, Path file, int room, Proxies proxies, BuiltinDatasets.Listener listener) {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final int MOST_FRUITLESS_TRIES = 3;
  private static final int RANGE_NOT_SATISFIABLE = 416;

  /** Makes {@code file}, unless it is there. It tries again while that brings it further. */
  void run() throws IOException {
    var _ = proxies.select(address); // The client would bury a refusal.
    HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .proxy(proxies)
            .authenticator(proxies.login())
            .build();
    try {
      persist(client);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw failure(new InterruptedIOException("it was interrupted"));
    } finally {
      client.shutdownNow();
    }
  }

  private void persist(HttpClient client) throws InterruptedException {
    long furthest = part().toFile().length();
    for (int fruitless = 0; !Files.exists(file); ) {
      try {
        fetch(client);
      } catch (IOException e) {
        long have = part().toFile().length();
        fruitless = have > furthest ? 0 : fruitless + 1;
        furthest = Math.max(furthest, have);
        if (fruitless == MOST_FRUITLESS_TRIES) {
          throw failure(e);
        }
        Thread.sleep(FIRST_PAUSE.multipliedBy((long) fruitless * fruitless));
      }
    }
  }

  private void fetch(HttpClient client) throws IOException, InterruptedException {
    long have = Files.exists(tag()) ? part().toFile().length() : 0;
    HttpRequest.Builder request = HttpRequest.newBuilder(address).timeout(TIMEOUT);
    if (have > 0) {
      request.header("Range", "bytes=" + have + "-").header("If-Range", Files.readString(tag()));
    }
    var response = client.send(request.build(), HttpResponse.BodyHandlers.ofPublisher());
    int status = response.statusCode();
    String range = response.headers().firstValue("Content-Range").orElse("");
    if (status == HTTP_OK) {
      restart(response.headers());
      receive(response.body(), 0, response.headers().firstValueAsLong("Content-Length").orElse(-1));
    } else if (status == HTTP_PARTIAL && range.matches("bytes " + have + "-\\d+/\\d{1,18}")) {
      receive(response.body(), have, Long.parseLong(range.substring(range.indexOf('/') + 1)));
    } else if (status != RANGE_NOT_SATISFIABLE || !range.equals("bytes */" + have)) {
      reject(status);
    }
    Draft.rename(part(), file);
    Files.deleteIfExists(tag());
  }

  /** Only an answer that may change is an {@link IOException}, and so tried again. */
  private void reject(int status) throws IOException {
    IOException answer = new IOException("the server answered with the status " + status);
    if (status == HTTP_PARTIAL || status == RANGE_NOT_SATISFIABLE) {
      Files.deleteIfExists(tag());
    } else if (status / 100 == 3) {
      throw failure(
          new IOException(
              "it redirects in a circle, or from https to http, which only --mirror may name"));
    } else if (status / 100 == 4 && status != 408 && status != 429) {
      throw failure(answer);
    }
    throw answer;
  }

  private void restart(HttpHeaders headers) throws IOException {
    Files.deleteIfExists(part());
    Files.deleteIfExists(tag());
    Optional<String> version =
        headers
            .firstValue("ETag")
            .filter(etag -> !etag.startsWith("W/"))
            .or(() -> headers.firstValue("Last-Modified"));
    if (version.isPresent()) {
      Files.writeString(tag(), version.get());
    }
  }

  /** Appends the body. {@code total} is -1 if the server does not say it. */
  private void receive(Flow.Publisher<List<ByteBuffer>> body, long from, long total)
      throws IOException {
    Io.requireRoom(
        file,
        (double) room * (double) total - (double) from,
        "downloading and importing " + address);
    // The client's own time-out ends with the headers.
    Flux<List<ByteBuffer>> pieces = JdkFlowAdapter.flowPublisherToFlux(body).timeout(TIMEOUT);
    try (FileChannel out = FileChannel.open(part(), CREATE, APPEND)) {
      for (List<ByteBuffer> piece : pieces.toIterable(1)) {
        for (ByteBuffer bytes : piece) {
          while (bytes.hasRemaining()) {
            out.write(bytes);
          }
        }
        listener.downloaded(out.size(), total);
      }
    } catch (RuntimeException e) {
      switch (Exceptions.unwrap(e)) {
        case IOException broken -> throw broken;
        case TimeoutException _ ->
            throw new IOException("nothing came for " + TIMEOUT.toSeconds() + " seconds", e);
        default -> throw e;
      }
    }
  }

  private UncheckedIOException failure(IOException e) {
    String cause =
        e instanceof ConnectException
            ? "its host, or the proxy in " + address.getScheme() + "_proxy, cannot be reached"
            : e.getMessage();
    return new UncheckedIOException(
        "%s cannot be downloaded: %s; run the command again to continue, or save the file as %s"
            .formatted(address, cause, file),
        e);
  }

  private Path part() {
    return file.resolveSibling(file.getFileName() + ".part");
  }

  private Path tag() {
    return file.resolveSibling(file.getFileName() + ".tag");
  }
}
