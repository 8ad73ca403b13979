package io.graphflux.testing;

import io.graphflux.device.Device;
import io.graphflux.internal.flow.Scope;
import io.graphflux.internal.memory.Ledger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Fails a test that leaves a batch open or a worker running. Open it before the pipeline and close
 * it after. It watches the whole process, so run no other pipelines meanwhile. Any thread may close
 * it.
 */
public final class LeakCheck implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final int NAMED = 10;

  private final List<Device> devices;
  private final long bytesBefore;
  private final int runningBefore = Scope.allRunning();
  private final Set<Long> openBefore = Ledger.ALL.names().keySet();
  private final long droppedBefore = Ledger.dropped().count();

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
    while ((leasedBytes() > bytesBefore || Scope.allRunning() > runningBefore)
        && System.nanoTime() - deadline < 0) {
      LockSupport.parkNanos(200_000);
    }
    List<String> faults = new ArrayList<>();
    if (leasedBytes() > bytesBefore) {
      Map<Long, String> open = Ledger.ALL.names();
      open.keySet().removeAll(openBefore);
      faults.add(
          (leasedBytes() - bytesBefore)
              + " bytes, held by "
              + open.values().stream().limit(NAMED).collect(Collectors.joining("; ")));
    }
    if (Scope.allRunning() > runningBefore) {
      faults.add("work that is still running");
    }
    Ledger.Dropped dropped = Ledger.dropped();
    if (dropped.count() > droppedBefore) {
      faults.add(
          (dropped.count() - droppedBefore)
              + " that the garbage collector had to close, the last being "
              + dropped.last());
    }
    if (!faults.isEmpty()) {
      throw new AssertionError(
          "leaked "
              + String.join(", and ", faults)
              + "; end the pipeline with Batches.of, scoped or consume, or close every batch");
    }
  }

  private long leasedBytes() {
    return devices.stream().mapToLong(device -> device.memory().leased()).sum();
  }
}
