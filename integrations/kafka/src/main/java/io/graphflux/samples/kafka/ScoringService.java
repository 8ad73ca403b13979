package io.graphflux.samples.kafka;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.StreamPosition;
import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.live.JsonLines;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Scorer;
import io.graphflux.live.Update;
import io.graphflux.training.Model;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import reactor.netty.DisposableServer;

/**
 * Follows a topic of updates, answers questions, and saves now and then. The topic is the durable
 * record: after a crash the service opens what it last saved, and replays from there.
 *
 * <p>Arguments: {@code DATASET MODEL STATE_FOLDER KAFKA_ADDRESS TOPIC}. System properties: {@code
 * host} (127.0.0.1), {@code port} (8080) and {@code saveMillis} (60000).
 */
public final class ScoringService {
  private ScoringService() {}

  public static void main(String[] args) {
    if (args.length != 5) {
      throw Checks.refuse("give DATASET MODEL STATE_FOLDER KAFKA_ADDRESS TOPIC");
    }
    Path state = Path.of(args[2]);
    Path start = Files.exists(state.resolve(Dataset.METADATA_FILE)) ? state : Path.of(args[0]);
    try (Dataset data = Dataset.open(start);
        Model model = Model.open(Path.of(args[1]));
        LiveGraph live = LiveGraph.builder(data).serving(model).build();
        Consumer<byte[], byte[]> kafka = connect(args[3]);
        ScheduledExecutorService saver = Executors.newSingleThreadScheduledExecutor()) {
      TopicPartition log = resume(kafka, args[4], live.position());
      DisposableServer server =
          new HttpScores(live, new Scorer(live, model))
              .listen(
                  System.getProperty("host", "127.0.0.1"),
                  Integer.parseInt(System.getProperty("port", "8080")));
      System.out.println("listening on " + server.host() + ":" + server.port());
      long pause = Long.parseLong(System.getProperty("saveMillis", "60000"));
      Future<?> saving =
          saver.scheduleWithFixedDelay(saver(live, state), pause, pause, TimeUnit.MILLISECONDS);
      try {
        while (!saving.isDone()) {
          kafka.poll(Duration.ofMillis(100)).forEach(record -> apply(live, log, record));
        }
        throw new IllegalStateException("the graph cannot be saved", saving.exceptionNow());
      } finally {
        server.disposeNow();
      }
    }
  }

  /** A log that no longer reaches back to the saved offset is an error, and is never skipped. */
  private static Consumer<byte[], byte[]> connect(String address) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            address,
            "auto.offset.reset",
            "none",
            "allow.auto.create.topics",
            false,
            "isolation.level",
            "read_committed");
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** Only one partition has an order, which an edge needs to come after its nodes. */
  private static TopicPartition resume(Consumer<?, ?> kafka, String topic, StreamPosition saved) {
    int partitions = kafka.partitionsFor(topic).size();
    if (partitions != 1) {
      throw Checks.refuse(
          "the topic \"%s\" has %d partitions; create it with one", topic, partitions);
    }
    TopicPartition log = new TopicPartition(topic, 0);
    kafka.assign(List.of(log));
    kafka.seek(log, saved.offsets().getOrDefault(log.toString(), 0L));
    return log;
  }

  /** Waits while changes are merged, and so polls no faster than that. */
  private static void apply(LiveGraph live, TopicPartition log, ConsumerRecord<?, byte[]> record) {
    try {
      byte[] line = Objects.requireNonNullElse(record.value(), new byte[0]);
      if (!(JsonLines.read(line) instanceof Update update)) {
        throw Checks.refuse("it is a question; post it to /score");
      }
      live.apply(update.at(log.toString(), record.offset()));
    } catch (Refusal e) {
      System.err.println(
          JsonLines.write(
              new TreeMap<>(
                  Map.of("offset", record.offset(), "error", String.valueOf(e.getMessage())))));
    }
  }

  private static Runnable saver(LiveGraph live, Path state) {
    AtomicReference<StreamPosition> saved = new AtomicReference<>(live.position());
    return () -> {
      if (!live.position().equals(saved.get())) {
        saved.set(live.saveTo(state));
        System.out.println("saved version " + saved.get().updates());
      }
    };
  }
}
