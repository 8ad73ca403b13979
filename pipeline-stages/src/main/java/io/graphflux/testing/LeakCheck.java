package io.graphflux.testing;

import io.graphflux.device.Device;
import io.graphflux.internal.flow.Workers;
import io.graphflux.internal.memory.TensorLease;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Fails a test that leaves a batch open or a worker running. Open it before the pipeline and close
 * it after. It watches the whole process, so run no other pipelines meanwhile. Any thread may close
 * it.
 */
public final class LeakCheck implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final List<Device> devices;
  private final long bytesBefore;
  private final long threadsBefore = Workers.liveThreads();
  private final long droppedBefore = TensorLease.droppedCount();

  private LeakCheck(List<Device> devices) {
    this.devices = devices;
    this.bytesBefore = leasedBytes();
  }

  /** Watches the CPU's memory, and that of any other devices given. */
  public static LeakCheck start(Device... devices) {
    return new LeakCheck(
        Stream.concat(Stream.of(Device.cpu()), Stream.of(devices)).distinct().toList());
  }

  /** Waits for cancelled work to wind down, then checks. */
  @Override
  public void close() {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (leasedBytes() > bytesBefore || Workers.liveThreads() > threadsBefore) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError(
            "leaked "
                + (leasedBytes() - bytesBefore)
                + " bytes and "
                + (Workers.liveThreads() - threadsBefore)
                + " threads; close every batch, and cancel or finish every pipeline");
      }
      LockSupport.parkNanos(200_000);
    }
    long dropped = TensorLease.droppedCount() - droppedBefore;
    if (dropped > 0) {
      throw new AssertionError(
          "leaked "
              + dropped
              + " batches, which the garbage collector had to close; close every batch");
    }
  }

  private long leasedBytes() {
    return devices.stream().mapToLong(device -> device.memory().leased()).sum();
  }
}
