package io.graphflux.samples.kafka;

import io.graphflux.dataset.StreamPosition;
import io.graphflux.errors.Refusal;
import io.graphflux.live.Answer;
import io.graphflux.live.JsonLines;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Question;
import io.graphflux.live.Scorer;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.Map;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;

/** {@code POST /score} takes one question, and {@code GET /position} says how far the graph is. */
record HttpScores(LiveGraph live, Scorer scorer) {
  static final int MOST_BYTES = 16 << 10;

  private record Reply(int status, String json, long version) {}

  DisposableServer listen(String host, int port) {
    return HttpServer.create()
        .host(host)
        .port(port)
        .requestTimeout(Duration.ofSeconds(10))
        .idleTimeout(Duration.ofMinutes(1))
        .route(
            routes ->
                routes
                    .post(
                        "/score",
                        (in, out) ->
                            body(in).flatMap(this::answer).flatMap(reply -> send(out, reply)))
                    .get("/position", (_, out) -> send(out, position())))
        .bindNow();
  }

  /** Stops reading once the body is too long, whatever length it has announced. */
  private static Mono<byte[]> body(HttpServerRequest request) {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    return request
        .receive()
        .asByteArray()
        .doOnNext(body::writeBytes)
        .takeUntil(_ -> body.size() > MOST_BYTES)
        .then(Mono.fromSupplier(body::toByteArray));
  }

  private Mono<Reply> answer(byte[] body) {
    if (body.length > MOST_BYTES) {
      return Mono.just(
          refusal(413, "the request has over " + MOST_BYTES + " bytes; send one question"));
    }
    try {
      return JsonLines.read(body) instanceof Question question
          ? scorer.ask(question).map(this::reply)
          : Mono.just(refusal(400, "this is an update; send it to the topic"));
    } catch (Refusal e) {
      return Mono.just(refusal(400, String.valueOf(e.getMessage())));
    }
  }

  private Reply reply(Answer answer) {
    return switch (answer) {
      case Answer.Scored scored -> new Reply(200, JsonLines.write(scored), scored.version());
      case Answer.Refused refused -> refusal(422, refused.reason());
    };
  }

  private Reply position() {
    StreamPosition at = live.position();
    return new Reply(200, JsonLines.write(Map.of("offsets", at.offsets())), at.updates());
  }

  private Reply refusal(int status, String reason) {
    return new Reply(status, JsonLines.write(Map.of("error", reason)), live.position().updates());
  }

  private static Mono<Void> send(HttpServerResponse response, Reply reply) {
    return response
        .status(reply.status)
        .header("Content-Type", "application/json")
        .header("Graph-Version", Long.toString(reply.version))
        .sendString(Mono.just(reply.json + "\n"))
        .then();
  }
}
