package io.graphflux.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import io.graphflux.batch.MiniBatch;
import io.graphflux.cache.CachedFeature;
import io.graphflux.dataset.Dataset;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import io.graphflux.valkey.ValkeyServer;
import io.graphflux.valkey.ValkeyStore;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * Measures what would keep the loader from using many cores, on however many there are.
 *
 * <p>Arguments: the folder of an untyped data set with a feature {@code feat}, and one of
 *
 * <ul>
 *   <li>{@code idle}: a one-node batch alone, and beside 1,000 idle threads;
 *   <li>{@code workers}: a worker for each core, and 64;
 *   <li>{@code serial}: the {@link SerialShare} with a table, and with a cache of a fifth of it;
 *   <li>a Valkey URI: the same with that server, into which it loads the features.
 * </ul>
 */
final class ManyCores {
  private static final FeatureKey KEY = FeatureKey.node("feat");
  private static final int CORES = Runtime.getRuntime().availableProcessors();
  private static final int WINDOWS = 5;
  private static final Duration PROFILE = Duration.ofSeconds(20);
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  /** Milliseconds a batch: on the clock, and of all the process's threads together. */
  private record Cost(double wall, double cpu) {}

  private final Dataset data;

  private ManyCores(Dataset data) {
    this.data = data;
  }

  static void main(String[] args) throws IOException {
    try (Dataset data = Dataset.open(Path.of(args[0]))) {
      ManyCores cores = new ManyCores(data);
      switch (args[1]) {
        case "idle" -> {
          cores.idle("read as an array", batch -> batch.nodeFeature("feat").toFloatArray());
          cores.idle("read as a segment", batch -> batch.nodeFeature("feat").segment());
        }
        case "workers" ->
            compare(
                CORES + " workers and 64", 1, () -> cores.workers(CORES), () -> cores.workers(64));
        case "serial" -> cores.serial();
        default -> cores.serial(ValkeyServer.at(args[1]));
      }
    }
  }

  private void idle(String name, Consumer<MiniBatch> use) {
    Flux<MiniBatch> single = pipeline(data.features(), 1, Fanouts.fromSeeds(10, 10)).doOnNext(use);
    Cost _ = cost(single, 100_000, Duration.ZERO);
    Supplier<Cost> alone = () -> cost(single, 200, Duration.ofSeconds(1));
    compare(
        "one node, " + name + ", alone and beside 1,000 threads",
        2,
        alone,
        () -> {
          CompletableFuture<Boolean> end = new CompletableFuture<>();
          List<Thread> threads =
              Stream.generate(() -> Thread.ofPlatform().start(end::join)).limit(1000).toList();
          try {
            return alone.get();
          } finally {
            end.complete(true);
            threads.forEach(ManyCores::await);
          }
        });
  }

  private static void await(Thread thread) {
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** Long windows, since a deep prefetch hands its batches over in bursts. */
  private Cost workers(int count) {
    return cost(prefetched(data.features(), count), 3 * count + 30, Duration.ofSeconds(20));
  }

  private void serial() throws IOException {
    profile("a table", data.features());
    Feature table = data.features().get(KEY);
    try (CachedFeature cache =
        CachedFeature.of(table, table.rows() / 5 * FeatureRows.bytesPerRow(table))) {
      profile("a cache", data.features().with(KEY, cache));
      System.out.printf("  miss rate %.3f%n", cache.missRate());
    }
  }

  private void serial(ValkeyServer server) throws IOException {
    server.load(data);
    try (ValkeyStore remote = server.open(data)) {
      profile("Valkey", remote.features());
    }
  }

  private void profile(String name, FeatureStore store) throws IOException {
    Flux<MiniBatch> batches = prefetched(store, CORES);
    Cost _ = cost(batches, 60, Duration.ZERO);
    SerialShare.print(
        () ->
            System.out.printf("%s: %.0f ms of CPU a batch%n", name, cost(batches, 0, PROFILE).cpu));
  }

  private Flux<MiniBatch> prefetched(FeatureStore store, int workers) {
    return pipeline(store, 1024, Fanouts.fromSeeds(10, 10, 10))
        .transform(Stages.prefetch(Prefetch.of(workers + workers / 4).workers(workers)));
  }

  private Flux<MiniBatch> pipeline(FeatureStore store, int size, Fanouts fanouts) {
    return Items.of(data.task().train())
        .shuffle(0)
        .batches(size)
        .dropLast()
        .epochs(0, Integer.MAX_VALUE)
        .transform(Stages.sampleNeighbors(data.graph(), fanouts))
        .transform(Stages.fetchFeatures(store, List.of(KEY)));
  }

  private static Cost cost(Flux<MiniBatch> pipeline, int untimed, Duration length) {
    try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
      Iterator<MiniBatch> loop = batches.iterator();
      for (int i = 0; i < untimed; i++) {
        loop.next();
      }
      long cpu = SYSTEM.getProcessCpuTime();
      long start = System.nanoTime();
      int count = 0;
      for (; System.nanoTime() - start < length.toNanos(); count++) {
        loop.next();
      }
      return new Cost(
          (double) (System.nanoTime() - start) / 1e6 / count,
          (double) (SYSTEM.getProcessCpuTime() - cpu) / 1e6 / count);
    }
  }

  /** Prints the medians of alternating windows, after {@code warm} pairs that do not count. */
  private static void compare(String name, int warm, Supplier<Cost> first, Supplier<Cost> second) {
    Cost[][] costs = new Cost[2][WINDOWS];
    for (int window = -warm; window < WINDOWS; window++) {
      costs[0][Math.max(0, window)] = first.get();
      costs[1][Math.max(0, window)] = second.get();
    }
    Cost one = median(costs[0]);
    Cost other = median(costs[1]);
    System.out.printf(
        "%s: %.3f and %.3f ms a batch (%.2f times), with %.3f and %.3f ms of CPU (%.2f times)%n",
        name, one.wall, other.wall, other.wall / one.wall, one.cpu, other.cpu, other.cpu / one.cpu);
  }

  private static Cost median(Cost[] costs) {
    return new Cost(
        Arrays.stream(costs).mapToDouble(Cost::wall).sorted().toArray()[WINDOWS / 2],
        Arrays.stream(costs).mapToDouble(Cost::cpu).sorted().toArray()[WINDOWS / 2]);
  }
}
