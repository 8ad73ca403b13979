package io.graphflux.cli;

import com.sun.management.OperatingSystemMXBean;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The rate that no loader can beat: that of copying a batch's feature bytes in one sequential run.
 */
final class CopyFloor {
  private static final Duration LENGTH = Duration.ofMillis(400);

  private CopyFloor() {}

  /** NaN if there is nothing to copy. */
  static double batchesPerSecond(long bytes, int threads) {
    if (bytes == 0) {
      return Double.NaN;
    }
    Device.cpu().trim();
    // Each thread has two buffers, which together must leave the machine some room.
    long installed =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    long size = Math.min(bytes, installed / 8 / threads);
    try (Lease lease = Lease.open();
        ExecutorService pool = Executors.newFixedThreadPool(threads)) {
      Supplier<MemorySegment> buffer =
          () -> lease.allocate(Device.cpu(), DataType.INT8, size, 1).segment().fill((byte) 1);
      List<Supplier<Double>> copiers =
          Stream.generate(() -> copier(buffer.get(), buffer.get())).limit(threads).toList();
      List<CompletableFuture<Double>> rates =
          copiers.stream().map(copier -> CompletableFuture.supplyAsync(copier, pool)).toList();
      return rates.stream().mapToDouble(CompletableFuture::join).sum() * size / bytes;
    }
  }

  private static Supplier<Double> copier(MemorySegment from, MemorySegment to) {
    return () -> {
      long start = System.nanoTime();
      long copies = 0;
      do {
        to.copyFrom(from);
        copies++;
      } while (System.nanoTime() - start < LENGTH.toNanos());
      return copies * 1e9 / (System.nanoTime() - start);
    };
  }
}
