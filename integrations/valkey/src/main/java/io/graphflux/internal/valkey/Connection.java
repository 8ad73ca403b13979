package io.graphflux.internal.valkey;

import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.cluster.api.reactive.RedisClusterReactiveCommands;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/**
 * A pipelined connection, on which every request has a deadline and a bounded number of retries.
 * One thread decodes all that a socket receives, so reads may take turns on several.
 */
public final class Connection implements AutoCloseable {
  private static final int RETRIES = 20;
  private static final Duration PULSE = Duration.ofSeconds(1);

  /** A command that is safe to send twice. */
  @FunctionalInterface
  interface Request<T> {
    Mono<T> on(RedisClusterReactiveCommands<byte[], byte[]> redis);
  }

  private final Endpoint server;
  private final Sockets sockets;
  private boolean clustered;
  private final AtomicInteger reads = new AtomicInteger();
  private final AtomicBoolean closed = new AtomicBoolean();

  Connection(Endpoint server, int count) {
    this.server = server;
    try {
      sockets = Sockets.open(server, count);
      clustered = sockets.clustered;
    } catch (RedisException e) {
      throw failure(e);
    }
  }

  /** Whether one command can name only keys with one hash tag. */
  boolean isCluster() {
    return clustered;
  }

  <T> T call(Request<T> request) {
    return await(start(request));
  }

  /** Sends without waiting. Cancelling the result stops its retries. */
  <T> CompletableFuture<T> start(Request<T> request) {
    return start(request, sockets.all.getFirst());
  }

  /** As {@link #start}, on the next socket. Writes keep to one, so that they stay in order. */
  <T> CompletableFuture<T> startRead(Request<T> request) {
    return start(
        request, sockets.all.get(Math.floorMod(reads.getAndIncrement(), sockets.all.size())));
  }

  @SuppressWarnings("NullAway") // single() rules out the null of an empty Mono.
  private <T> CompletableFuture<T> start(
      Request<T> request, RedisClusterReactiveCommands<byte[], byte[]> redis) {
    if (closed.get()) {
      throw new IllegalStateException("the store on " + server + " is closed; open it again");
    }
    Retry retry =
        Retry.fixedDelay(RETRIES, server.outage().dividedBy(RETRIES + 2))
            .jitter(0)
            .filter(Connection::isTransient)
            .onRetryExhaustedThrow((_, last) -> last.failure());
    Mono<T> attempt = Mono.defer(() -> request.on(redis));
    if (server.outage().compareTo(server.timeout()) < 0) {
      // What was sent waits for a reconnection. A ping fails at once if that is still due.
      Flux<String> pings = Mono.delay(PULSE).flatMap(_ -> redis.ping()).repeat();
      attempt = attempt.or(pings.then(Mono.never()));
    }
    return attempt.retryWhen(retry).timeout(server.timeout()).single().toFuture();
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
      sockets.close();
    }
  }

  @Override
  public String toString() {
    return server.toString();
  }

  /**
   * An answer such as "wrong password" or "out of memory" will not change; "still loading" will.
   */
  private static boolean isTransient(Throwable failure) {
    return failure instanceof RedisCommandExecutionException
        ? String.valueOf(failure.getMessage()).matches("(?s)(LOADING|BUSY|CLUSTERDOWN|TRYAGAIN) .*")
        : failure instanceof RedisException || failure instanceof IOException;
  }

  private UncheckedIOException failure(RuntimeException wrapped) {
    Throwable cause = wrapped;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    String problem =
        switch (cause) {
          case TimeoutException _ ->
              "gave no answer within "
                  + server.timeout().toMillis()
                  + " ms; check that it runs, or raise the time-out";
          case RedisCommandExecutionException _ ->
              "refused a request (" + cause.getMessage() + "); " + remedy("" + cause.getMessage());
          default ->
              "cannot be reached ("
                  + Objects.requireNonNullElse(cause.getMessage(), cause)
                  + "); check that it runs, its address and its TLS settings"
                  + (server.uri().isSsl()
                      ? ", such as ?cacert=FILE&cert=FILE&key=FILE after the URI"
                      : "");
        };
    String who = clustered ? server + ", or another node of its cluster," : server.toString();
    return new UncheckedIOException(who + " " + problem, new IOException(wrapped));
  }

  private static String remedy(String answer) {
    return switch (answer.split(" ", 2)[0]) {
      case "NOAUTH", "WRONGPASS" -> "check the user and the password";
      case "MOVED", "ASK", "CROSSSLOT" ->
          "it is in a cluster, so allow this user the command CLUSTER";
      case "CLUSTERDOWN" -> "bring back the cluster's missing nodes";
      default -> "check the server's settings and limits, and what this user may do";
    };
  }
}
