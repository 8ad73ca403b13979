package io.graphflux.internal.valkey;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisBusyException;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.RedisLoadingException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.api.reactive.RedisReactiveCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/**
 * A pipelined connection, on which every request has a deadline and a bounded number of retries.
 * One thread decodes all that a socket receives, so reads may take turns on several.
 */
public final class Connection implements AutoCloseable {
  private static final int RETRIES = 20;
  private static final Duration RECONNECT_DELAY = Duration.ofMillis(50);

  /** A command that is safe to send twice. */
  @FunctionalInterface
  interface Request<T> {
    Mono<T> on(RedisReactiveCommands<byte[], byte[]> redis);
  }

  private final String name;
  private final Duration timeout;
  private final RedisClient client;
  private final List<RedisReactiveCommands<byte[], byte[]>> sockets;
  private final AtomicInteger reads = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();

  private Connection(RedisURI uri, Duration timeout, RedisClient client, int count) {
    this.name = describe(uri);
    this.timeout = timeout;
    this.client = client;
    RedisURI limited = RedisURI.builder(uri).withTimeout(timeout).build();
    var opening =
        Stream.generate(() -> client.connectAsync(ByteArrayCodec.INSTANCE, limited))
            .limit(count)
            .toList();
    sockets = opening.stream().map(next -> await(next.toCompletableFuture()).reactive()).toList();
  }

  static Connection open(RedisURI uri, Duration timeout, Optional<Path> certificates, int sockets) {
    SslOptions.Builder tls = SslOptions.builder().jdkSslProvider();
    certificates.ifPresent(file -> tls.trustManager(file.toFile()));
    RedisClient client =
        RedisClient.create(
            ClientResources.builder().reconnectDelay(Delay.constant(RECONNECT_DELAY)).build());
    try {
      client.setOptions(
          ClientOptions.builder()
              .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
              .socketOptions(SocketOptions.builder().connectTimeout(timeout).build())
              .sslOptions(tls.build())
              .build());
      return new Connection(uri, timeout, client, sockets);
    } catch (RuntimeException e) {
      shutDown(client);
      throw e;
    }
  }

  static String describe(RedisURI uri) {
    return "Valkey at " + uri.getHost() + ":" + uri.getPort();
  }

  <T> T call(Request<T> request) {
    return await(start(request));
  }

  /** Sends without waiting. Cancelling the result stops its retries. */
  <T> CompletableFuture<T> start(Request<T> request) {
    return start(request, sockets.getFirst());
  }

  /** As {@link #start}, on the next socket. Writes keep to one, so that they stay in order. */
  <T> CompletableFuture<T> startRead(Request<T> request) {
    return start(request, sockets.get(Math.floorMod(reads.getAndIncrement(), sockets.size())));
  }

  @SuppressWarnings("NullAway") // single() rules out the null of an empty Mono.
  private <T> CompletableFuture<T> start(
      Request<T> request, RedisReactiveCommands<byte[], byte[]> redis) {
    if (closed.get()) {
      throw new IllegalStateException("the store on " + name + " is closed; open it again");
    }
    Retry retry =
        Retry.fixedDelay(RETRIES, timeout.dividedBy(RETRIES + 2))
            .jitter(0)
            .filter(Connection::isTransient)
            .onRetryExhaustedThrow((_, last) -> last.failure());
    return Mono.defer(() -> request.on(redis))
        .retryWhen(retry)
        .timeout(timeout)
        .single()
        .toFuture();
  }

  <T> T await(CompletableFuture<T> answer) {
    try {
      return answer.join();
    } catch (CompletionException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      shutDown(client);
    }
  }

  @Override
  public String toString() {
    return name;
  }

  /**
   * An answer such as "wrong password" or "out of memory" will not change; "still loading" will.
   */
  private static boolean isTransient(Throwable failure) {
    return failure instanceof RedisCommandExecutionException
        ? failure instanceof RedisLoadingException || failure instanceof RedisBusyException
        : failure instanceof RedisException || failure instanceof IOException;
  }

  private UncheckedIOException failure(CompletionException wrapped) {
    Throwable cause = wrapped;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    String problem =
        switch (cause) {
          case TimeoutException _ ->
              "gave no answer within "
                  + timeout.toMillis()
                  + " ms; check that it runs, or raise the time-out";
          case RedisCommandExecutionException _ ->
              "refused a request ("
                  + cause.getMessage()
                  + "); check the password and the server's limits";
          default ->
              "cannot be reached ("
                  + Objects.requireNonNullElse(cause.getMessage(), cause)
                  + "); check that it runs, its address and its TLS settings";
        };
    return new UncheckedIOException(name + " " + problem, new IOException(wrapped.getCause()));
  }

  private static void shutDown(RedisClient client) {
    client.shutdown();
    client.getResources().shutdown(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
