package io.graphflux.cli;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import io.graphflux.batch.Block;
import io.graphflux.batch.MiniBatch;
import io.graphflux.features.FeatureKey;
import io.graphflux.pipeline.Batches;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import reactor.core.publisher.Flux;

/** Runs an endless pipeline through a warm-up and some timed windows. */
final class LoaderTiming {
  private final OperatingSystemMXBean system =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private final ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private final double[] rates;
  private final long timed;
  private final long cpuNanos;
  private final long heapBytes;
  private long firstBatchMillis;
  private long inputNodes;
  private long edges;
  private long featureBytes;

  /** With {@code frontierOnly}, the input block repeats the others' edges, so it alone counts. */
  LoaderTiming(
      Flux<MiniBatch> pipeline,
      boolean frontierOnly,
      int warmup,
      int windows,
      int batchesPerWindow,
      Progress progress) {
    rates = new double[windows];
    timed = (long) windows * batchesPerWindow;
    try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
      Iterator<MiniBatch> loop = batches.iterator();
      for (int i = 0; i < warmup; i++) {
        next(loop);
        progress.step("warming up");
      }
      long cpuBefore = system.getProcessCpuTime();
      long heapBefore = threads.getTotalThreadAllocatedBytes();
      for (int window = 0; window < windows; window++) {
        long start = System.nanoTime();
        for (int i = 0; i < batchesPerWindow; i++) {
          count(next(loop), frontierOnly);
          progress.step("");
        }
        rates[window] = batchesPerWindow * 1e9 / (System.nanoTime() - start);
      }
      cpuNanos = system.getProcessCpuTime() - cpuBefore;
      heapBytes = threads.getTotalThreadAllocatedBytes() - heapBefore;
    }
  }

  long meanFeatureBytes() {
    return featureBytes / timed;
  }

  Map<String, Object> fields() {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("batches_per_s", Output.round(Numbers.median(Arrays.stream(rates)), 2));
    fields.put("cpu_ms_per_batch", Output.round(cpuNanos / 1e6 / timed, 2));
    fields.put("mean_input_nodes", Math.round((double) inputNodes / timed));
    fields.put("mean_edges", Math.round((double) edges / timed));
    fields.put(
        "window_batches_per_s", Arrays.stream(rates).map(rate -> Output.round(rate, 2)).toArray());
    fields.put("heap_bytes_per_batch", heapBytes / timed);
    fields.put(
        "first_batch_s",
        Output.round(
            (firstBatchMillis - ManagementFactory.getRuntimeMXBean().getStartTime()) / 1e3, 2));
    return fields;
  }

  private MiniBatch next(Iterator<MiniBatch> loop) {
    MiniBatch batch = loop.next();
    if (firstBatchMillis == 0) {
      firstBatchMillis = Instant.now().toEpochMilli();
    }
    return batch;
  }

  private void count(MiniBatch batch, boolean frontierOnly) {
    inputNodes += batch.inputNodeCount();
    for (Block block : frontierOnly ? batch.blocks().subList(0, 1) : batch.blocks()) {
      edges += block.edgeCount();
    }
    for (FeatureKey key : batch.featureKeys()) {
      featureBytes += batch.nodeFeature(key.type(), key.name()).bytes();
    }
  }
}
