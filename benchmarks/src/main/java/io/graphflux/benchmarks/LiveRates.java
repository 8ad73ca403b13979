package io.graphflux.benchmarks;

import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.Items;
import io.graphflux.live.Answer;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Question;
import io.graphflux.live.Scorer;
import io.graphflux.live.Update;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * Measures a live graph, and prints a JSON line for each figure. New edges join nodes that are
 * drawn in proportion to their degrees, so hubs change the most.
 *
 * <p>Arguments: the folder of an untyped data set with a feature {@code feat} and no edge
 * attributes, and {@code latency}, {@code ingest} or {@code expiry}.
 */
final class LiveRates {
  private static final int EDGES_PER_SECOND = 50_000;
  private static final int QUESTIONS_PER_SECOND = 250;
  private static final int WARM_SECONDS = 25;
  private static final int SECONDS = 45;
  private static final long SECOND = 1_000_000_000;

  private final Dataset data;
  private final int[] ends = new int[1 << 22];
  private final SplittableRandom random = new SplittableRandom(0);

  private LiveRates(Dataset data) {
    this.data = data;
    Tensor sources = data.graph().compressedEdges("").sources();
    Arrays.setAll(ends, _ -> (int) sources.getLong(random.nextLong(sources.rows()), 0));
  }

  static void main(String[] args) throws IOException {
    try (Dataset data = Dataset.open(Path.of(args[0]))) {
      LiveRates rates = new LiveRates(data);
      switch (args[1]) {
        case "latency" -> rates.latency();
        case "ingest" -> rates.ingest();
        default -> rates.expiry();
      }
    }
  }

  /**
   * Each latency runs from the moment when its question was due, so a stall delays the next too.
   */
  private void latency() {
    CompletableFuture<Boolean> end = new CompletableFuture<>();
    IntStream.range(0, 1000).forEach(_ -> Thread.ofPlatform().daemon().start(end::join));
    try (LiveGraph live = LiveGraph.over(data);
        Model model =
            Model.builder(data.graph(), data.features(), Objective.of(data.task()))
                .layers(2)
                .build()) {
      Scorer scorer = new Scorer(live, model, Fanouts.fromSeeds(10, 10));
      SplittableRandom nodes = new SplittableRandom(1);
      Runnable ask =
          () -> {
            Answer.Scored _ =
                (Answer.Scored)
                    scorer.score(
                        Question.node(Integer.toString(nodes.nextInt(data.graph().nodeCount("")))));
          };
      CompletableFuture<Void> writer = write(live, end);
      for (long start = System.nanoTime(); System.nanoTime() - start < WARM_SECONDS * SECOND; ) {
        ask.run();
      }
      double[] millis = new double[SECONDS * QUESTIONS_PER_SECOND];
      long before = live.position().updates();
      long start = System.nanoTime();
      int merges = 0;
      long waiting = 0;
      for (int i = 0; i < millis.length; i++) {
        long due = start + i * SECOND / QUESTIONS_PER_SECOND;

        sleepUntil(due);
        ask.run();
        millis[i] = (double) (System.nanoTime() - due) / 1e6;
        merges += live.unmergedBytes() < waiting ? 1 : 0;
        waiting = live.unmergedBytes();
      }
      long edges = live.position().updates() - before;
      end.complete(true);
      writer.join();
      Arrays.sort(millis);
      System.out.printf(
          Locale.ROOT,
          "{\"p50_ms\":%.3f,\"p99_ms\":%.3f,\"p999_ms\":%.3f,\"edges_per_s\":%d,\"merges\":%d}%n",
          millis[millis.length / 2],
          millis[millis.length * 99 / 100],
          millis[millis.length * 999 / 1000],
          edges / SECONDS,
          merges);
    }
  }

  private void ingest() {
    try (LiveGraph live = LiveGraph.over(data)) {
      double _ = rate(data.graph(), data.features());
      long count = data.graph().edgeCount() / 10;
      long start = System.nanoTime();
      requireNoneRefused(live.apply(Flux.<Update>generate(sink -> sink.next(edge())).take(count)));
      double seconds = (double) (System.nanoTime() - start) / 1e9;
      print("edges_per_s", (double) count / seconds);
      Supplier<Double> share =
          () -> rate(live.graph(), live.features()) / rate(data.graph(), data.features());
      print("share_of_static_rate_at_once", share.get());
      print("share_of_static_rate", Stream.generate(share).limit(3).sorted().toList().get(1));
      CompletableFuture<Boolean> end = new CompletableFuture<>();
      CompletableFuture<Void> writer = write(live, end);
      double beside =
          DoubleStream.generate(() -> rate(live.graph(), live.features()))
              .limit(4)
              .average()
              .orElseThrow();
      end.complete(true);
      writer.join();
      live.merge();
      print("share_of_static_rate_beside_a_writer", beside / rate(data.graph(), data.features()));
    }
  }

  /** The data set's nodes, with a window of the last ten million edges. */
  private void expiry() throws IOException {
    Graph empty =
        Graph.builder()
            .nodes("", data.graph().nodeCount(""))
            .edges("", new int[0], new int[0])
            .edgeAttribute("", "timestamp", Tensor.ofLongs())
            .build();
    try (Dataset nodes = Dataset.builder("window", empty).build();
        LiveGraph live = LiveGraph.builder(nodes).expireAfter(10_000_000).build()) {
      for (int first = 0; first < 100_000_000; first += 10_000_000) {
        long start = System.nanoTime();
        requireNoneRefused(
            live.apply(
                Flux.range(first, 10_000_000).map(time -> edge().with("timestamp", (long) time))));
        long rate = 10_000_000 * SECOND / (System.nanoTime() - start);
        live.merge();
        System.gc();
        long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        String resident =
            Files.readString(Path.of("/proc/self/status"))
                .replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1");
        System.out.printf(
            "{\"updates\":%d,\"edges_per_s\":%d,\"heap_mib\":%d,\"resident_mib\":%d}%n",
            live.position().updates(), rate, heap >> 20, Long.parseLong(resident) >> 10);
      }
    }
  }

  private CompletableFuture<Void> write(LiveGraph live, CompletableFuture<Boolean> end) {
    Runnable writer =
        () -> {
          long start = System.nanoTime();
          for (long sent = 0; !end.isDone(); sent++) {
            if (sent % 50 == 0) {
              sleepUntil(start + sent * SECOND / EDGES_PER_SECOND);
            }
            live.apply(edge());
          }
        };
    return CompletableFuture.runAsync(writer, work -> Thread.ofPlatform().start(work));
  }

  private Update edge() {
    return Update.edge(
        Integer.toString(ends[random.nextInt(ends.length)]),
        Integer.toString(ends[random.nextInt(ends.length)]));
  }

  /** Batches a second of the workload {@code neighbor}. */
  private double rate(Graph graph, FeatureStore features) {
    Flux<MiniBatch> pipeline =
        Items.of(data.task().train())
            .shuffle(0)
            .batches(1024)
            .dropLast()
            .epochs(0, 1000)
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(10, 10, 10)))
            .transform(Stages.fetchFeatures(features, "feat"))
            .transform(Stages.prefetch(2));
    long start = System.nanoTime();
    int count = 0;
    try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
      for (Iterator<MiniBatch> all = batches.iterator();
          System.nanoTime() - start < 4 * SECOND;
          count++) {
        all.next();
      }
      return count * 1e9 / (double) (System.nanoTime() - start);
    }
  }

  private static void requireNoneRefused(Flux<LiveGraph.Refused> refusals) {
    refusals
        .map(
            refused -> {
              throw new IllegalStateException(refused.reason());
            })
        .blockLast();
  }

  private static void sleepUntil(long due) {
    while (System.nanoTime() < due) {
      LockSupport.parkNanos(due - System.nanoTime());
    }
  }

  private static void print(String name, double value) {
    System.out.printf(Locale.ROOT, "{\"%s\":%.2f}%n", name, value);
  }
}
