package io.graphflux.samples.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.errors.Refusal;
import io.graphflux.live.Answer;
import io.graphflux.live.JsonLines;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Question;
import io.graphflux.live.Scorer;
import io.graphflux.live.Update;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The service in a process of its own, behind a real broker on loopback. */
class ScoringServiceTest {
  private static final int KILLS = 10;
  private static final int ROUND = 2000;
  private static final String TOPIC = "updates";

  @TempDir Path folder;
  private final List<Process> processes = new ArrayList<>();
  private String broker;

  @AfterEach
  void stopAll() throws InterruptedException {
    for (Process process : processes) {
      process.destroyForcibly().waitFor();
    }
  }

  @Test
  void killedTenTimesItEndsWithTheGraphOfAnUnbrokenRun() throws Exception {
    startBroker();
    prepare();
    List<String> lines = lines((KILLS + 1) * ROUND);
    SplittableRandom random = new SplittableRandom(1);
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            Map.of("bootstrap.servers", broker), new StringSerializer(), new StringSerializer())) {
      for (int round = 0; round <= KILLS; round++) {
        List<String> some = lines.subList(round * ROUND, (round + 1) * ROUND);
        Process service = startService();
        BufferedReader said = service.inputReader(StandardCharsets.UTF_8);
        String address = await(said, "listening on ");
        CompletableFuture<Void> feed = CompletableFuture.runAsync(() -> feed(producer, some));
        if (round < KILLS) {
          // It saves without a pause from now on, so the kill meets it at any step of that.
          await(said, "saved version ");
          Thread.sleep(random.nextInt(150));
          service.destroyForcibly().waitFor();
        } else {
          checkEnd(lines, said, address);
        }
        feed.join();
      }
    }
    assertThat(Files.readString(folder.resolve("errors")))
        .contains("{\"error\":\"the line is not JSON", "\"offset\":7}");
  }

  private void checkEnd(List<String> lines, BufferedReader said, String address) throws Exception {
    try (Dataset data = Dataset.open(folder.resolve("data"));
        Model model = Model.open(folder.resolve("model"));
        LiveGraph live = LiveGraph.over(data)) {
      for (int offset = 0; offset < lines.size(); offset++) {
        try {
          live.apply(
              ((Update) JsonLines.read(lines.get(offset).getBytes(StandardCharsets.UTF_8)))
                  .at(TOPIC + "-0", offset));
        } catch (Refusal e) {
          assertThat(e).hasMessageMatching(".*(not JSON|no such edge).*");
        }
      }
      long version = live.saveTo(folder.resolve("unbroken")).updates();
      while (!await(said, "saved version ").equals(Long.toString(version))) {}
      assertThat(contents(folder.resolve("state"))).isEqualTo(contents(folder.resolve("unbroken")));

      assertThat(address).startsWith("127.0.0.1:");
      Answer expected = new Scorer(live, model).score(Question.node("new-0"));
      HttpResponse<String> scored = post(address, "{\"score\":\"new-0\"}");
      assertThat(scored.body()).isEqualTo(JsonLines.write((Answer.Scored) expected) + "\n");
      assertThat(scored.headers().firstValue("Graph-Version")).hasValue(Long.toString(version));
      assertThat(post(address, "{\"score\":\"nobody\"}").statusCode()).isEqualTo(422);
      assertThat(post(address, "{\"node\":\"new-0\"}").statusCode()).isEqualTo(400);
      assertThat(post(address, "").statusCode()).isEqualTo(400);
      assertThat(post(address, " ".repeat(HttpScores.MOST_BYTES) + "{\"score\":0}").statusCode())
          .isEqualTo(413);
      assertThat(post(address, "{\"score\":0}").statusCode()).isEqualTo(200);
    }
  }

  private static List<Object> contents(Path saved) throws IOException {
    try (Dataset data = Dataset.open(saved)) {
      List<Object> all = new ArrayList<>(List.of(data.position()));
      for (Path array : data.files()) {
        all.add(ByteBuffer.wrap(Files.readAllBytes(array)));
      }
      return all;
    }
  }

  private static List<String> lines(int count) {
    SplittableRandom random = new SplittableRandom(0);
    List<String> ids = new ArrayList<>(IntStream.range(0, 30).mapToObj(Integer::toString).toList());
    List<String> lines = new ArrayList<>();
    while (lines.size() < count) {
      String one = ids.get(random.nextInt(ids.size()));
      String pair = "[\"" + one + "\",\"" + ids.get(random.nextInt(30)) + "\"]";
      int kind = lines.size() == count - 1 ? 50 : random.nextInt(100);
      if (kind == 0) {
        one = "new-" + (ids.size() - 30);
        ids.add(one);
      }
      String features = "{\"feat\":[" + random.nextFloat() + "," + random.nextFloat() + "]}";
      lines.add(
          kind < 10
              ? "{\"node\":\"" + one + "\",\"features\":" + features + "}"
              : (kind < 30 ? "{\"remove\":" : "{\"edge\":") + pair + "}");
    }
    lines.add(7, "{broken");
    lines.remove(count - 1);
    return lines;
  }

  private static void feed(KafkaProducer<String, String> producer, List<String> lines) {
    for (int i = 0; i < lines.size(); i++) {
      Future<?> _ = producer.send(new ProducerRecord<>(TOPIC, lines.get(i)));
      LockSupport.parkNanos(i % 10 == 0 ? 5_000_000 : 0);
    }
    producer.flush();
  }

  private void prepare() {
    CommunityGraph.of(2000).featureWidth(2).writeTo(folder.resolve("data"));
    try (Dataset data = Dataset.open(folder.resolve("data"));
        Model model =
            Model.builder(data.graph(), data.features(), Objective.of(data.task()))
                .layers(2)
                .hidden(8)
                .build()) {
      model.saveTo(folder.resolve("model"));
    }
  }

  private void startBroker() throws Exception {
    int controller;
    try (ServerSocket one = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        ServerSocket other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      broker = "127.0.0.1:" + one.getLocalPort();
      controller = other.getLocalPort();
    }
    String settings =
        """
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@127.0.0.1:%2$d
        listeners=PLAINTEXT://%1$s,CONTROLLER://127.0.0.1:%2$d
        controller.listener.names=CONTROLLER
        log.dirs=%3$s
        log.cleaner.enable=false
        """
            .formatted(broker, controller, folder.resolve("kafka").toString().replace('\\', '/'));
    Path file = Files.writeString(folder.resolve("server.properties"), settings);
    assertThat(
            java("kafka.tools.StorageTool", "format", "-t", Uuid.randomUuid(), "-c", file)
                .waitFor())
        .isZero();
    java("kafka.Kafka", file);
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker))) {
      admin.createTopics(List.of(new NewTopic(TOPIC, 1, (short) 1))).all().get();
    }
  }

  private Process startService() throws IOException {
    return java(
        "-Dport=0",
        "-DsaveMillis=1",
        ScoringService.class.getName(),
        folder.resolve("data"),
        folder.resolve("model"),
        folder.resolve("state"),
        broker,
        TOPIC);
  }

  private Process java(Object... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    ProcessBuilder.Redirect errors =
        ProcessBuilder.Redirect.appendTo(folder.resolve("errors").toFile());
    processes.add(new ProcessBuilder(command).redirectError(errors).start());
    return processes.getLast();
  }

  private String await(BufferedReader said, String start) throws IOException {
    for (String line = said.readLine(); line != null; line = said.readLine()) {
      if (line.startsWith(start)) {
        return line.substring(start.length());
      }
    }
    throw new AssertionError(
        Files.readString(folder.resolve("errors")).replaceAll("(?m)^\\{.*\n", ""));
  }

  private static HttpResponse<String> post(String address, String body) throws Exception {
    try (HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      return client.send(
          HttpRequest.newBuilder(URI.create("http://" + address + "/score"))
              .POST(HttpRequest.BodyPublishers.ofString(body))
              .build(),
          HttpResponse.BodyHandlers.ofString());
    }
  }
}
