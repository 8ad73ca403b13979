package io.graphflux.soak;

import io.graphflux.batch.MiniBatch;
import io.graphflux.cache.CachedFeature;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.DatasetOptions;
import io.graphflux.device.Device;
import io.graphflux.device.MemoryUse;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.fixtures.Datasets;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.pipeline.StageException;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.testing.LeakCheck;
import io.graphflux.testing.TinyGraphs;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Flux;

/**
 * Runs pipelines for as many minutes as its argument says, and prints the process's memory and
 * threads once a minute. It is a program, not a test: see CONTRIBUTING.md.
 *
 * <p>Each round opens the data set afresh and runs one epoch to one of six endings, with another
 * storage, sampler and batch size. Every batch that arrives is checked.
 */
public final class Soak {
  private static final int NODES = 20_000;

  /** How an epoch ends. */
  private enum Ending {
    WHOLE,
    BREAK,
    DISPOSED,
    STAGE_THROWS,
    BAD_ID,
    DATA_CLOSED
  }

  private final Path folder;
  private final SplittableRandom random = new SplittableRandom(1);
  private final AtomicLong batches = new AtomicLong();
  private long rounds;
  private long errors;

  private Soak(Path folder) {
    this.folder = folder;
  }

  /** Takes a new folder to write the data set to, and the minutes to run for. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Graph graph = TinyGraphs.random(NODES, 400_000, 1);
    Soak soak = new Soak(Datasets.write(Path.of(args[0]), graph, TinyGraphs.features(graph)));
    System.out.println("minute rounds batches errors rss_kib pool_kib heap_kib threads files maps");
    long start = System.nanoTime();
    for (int minute = 1; minute <= Integer.parseInt(args[1]); minute++) {
      while (System.nanoTime() - start < Duration.ofMinutes(minute).toNanos()) {
        Duration before = cpuTime();
        soak.round();
        // A quarter of one core leaves the machine usable meanwhile.
        Thread.sleep(cpuTime().minus(before).multipliedBy(3));
      }
      soak.report(minute);
    }
  }

  private void round() {
    Ending ending = Ending.values()[(int) (rounds++ % Ending.values().length)];
    DatasetOptions.Storage[] storages = DatasetOptions.Storage.values();
    DatasetOptions options =
        DatasetOptions.defaults().features(storages[random.nextInt(storages.length)]);
    boolean failed = false;
    try (LeakCheck _ = LeakCheck.start();
        Dataset data = Dataset.open(folder, random.nextBoolean() ? options : options.mapGraph());
        CachedFeature cache =
            CachedFeature.of(data.features().get(FeatureKey.node("feat")), 256 << 10)) {
      FeatureStore features =
          random.nextBoolean()
              ? data.features()
              : data.features().with(FeatureKey.node("feat"), cache);
      run(pipeline(data.graph(), features, ending), ending, data);
    } catch (StageException _) {
      failed = true;
      errors++;
    }
    if (failed != ending.compareTo(Ending.STAGE_THROWS) >= 0) {
      throw new AssertionError("round " + rounds + " did not end as " + ending);
    }
  }

  private Flux<MiniBatch> pipeline(Graph graph, FeatureStore features, Ending ending) {
    Sampler sampler = random.nextBoolean() ? Sampler.uniform() : Sampler.labor();
    int seeds = ending == Ending.BAD_ID ? NODES + 1 : NODES;
    return Items.of(ItemSet.range(seeds))
        .shuffle(random.nextLong())
        .batches(random.nextInt(64, 1024))
        .epoch(0)
        .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(5, 5), sampler))
        .transform(Stages.fetchFeatures(features, "feat"))
        .transform(
            Stage.<MiniBatch, MiniBatch>of(
                "faulty",
                batch -> {
                  if (ending == Ending.STAGE_THROWS && batch.position().step() == 7) {
                    throw new IllegalStateException("on purpose");
                  }
                  return batch;
                }))
        .transform(Stages.prefetch(random.nextInt(1, 8)));
  }

  private void run(Flux<MiniBatch> pipeline, Ending ending, Dataset data) {
    if (ending == Ending.DISPOSED) {
      pipeline.doOnNext(this::check).doOnNext(MiniBatch::close).take(5, false).blockLast();
      return;
    }
    try (Batches<MiniBatch> epoch = Batches.of(pipeline)) {
      for (MiniBatch batch : epoch) {
        check(batch);
        if (batch.position().step() == 4 && ending == Ending.BREAK) {
          break;
        }
        if (batch.position().step() == 4 && ending == Ending.DATA_CLOSED) {
          data.close();
        }
      }
    }
  }

  private void check(MiniBatch batch) {
    Tensor nodes = batch.inputNodes();
    Tensor rows = batch.nodeFeature("feat");
    for (long row = 0; row < nodes.rows(); row += 16) {
      if (rows.getFloat(row, 0) != (float) nodes.getLong(row, 0)) {
        throw new AssertionError("round " + rounds + " has a wrong feature row");
      }
    }
    batches.incrementAndGet();
  }

  private void report(int minute) throws IOException {
    System.gc();
    MemoryUse pool = Device.cpu().memory();
    String rss =
        Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(line -> line.startsWith("VmRSS"))
            .findFirst()
            .orElseThrow();
    System.out.printf(
        "%d %d %d %d %s %d %d %d %d %d%n",
        minute,
        rounds,
        batches.get(),
        errors,
        rss.replaceAll("\\D", ""),
        (pool.leased() + pool.tables() + pool.idle()) >> 10,
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10,
        ManagementFactory.getThreadMXBean().getThreadCount(),
        Path.of("/proc/self/fd").toFile().list().length,
        Files.readAllLines(Path.of("/proc/self/maps")).size());
  }

  private static Duration cpuTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}
