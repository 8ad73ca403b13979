package io.graphflux.internal.cuda.work;

import io.graphflux.accelerator.AcceleratorOptions;
import io.graphflux.errors.Checks;
import io.graphflux.internal.cuda.driver.Driver;
import io.graphflux.internal.memory.SlabPool;
import io.graphflux.pipeline.Activity;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The streams and pools of one accelerator. */
public final class Engine {
  private final Driver driver;
  private final AcceleratorOptions options;
  private final Lanes lanes;
  private final SlabPool devicePool;
  private final SlabPool pinnedPool;
  private final Mailboxes mailboxes;
  private final AtomicReference<@Nullable String> unreportedFault = new AtomicReference<>();
  private volatile @Nullable Timeline timeline;
  private int openWork;
  private boolean closed;

  public Engine(Driver driver, AcceleratorOptions options) {
    this.driver = driver;
    this.options = options;
    this.lanes = Lanes.open(driver, options);
    this.devicePool = new SlabPool(driver.deviceName(), new DeviceMemory(driver, lanes));
    this.pinnedPool = new SlabPool("pinned", new PinnedMemory(driver));
    this.mailboxes = new Mailboxes(new PinnedMemory(driver));
  }

  public Driver driver() {
    return driver;
  }

  public AcceleratorOptions options() {
    return options;
  }

  public boolean allowsTf32() {
    return options.precision() != AcceleratorOptions.Precision.HIGHEST;
  }

  public Lanes lanes() {
    return lanes;
  }

  public SlabPool devicePool() {
    return devicePool;
  }

  public SlabPool pinnedPool() {
    return pinnedPool;
  }

  public synchronized void observe(Consumer<Activity> observer) {
    requireOpen();
    if (timeline != null) {
      throw new IllegalStateException(
          "the accelerator has an observer; give it one that passes activities on");
    }
    timeline = new Timeline(driver, observer);
  }

  public void synchronize() {
    Claim.requireOutsideScope();
    lanes.distinct().forEach(lane -> lane.latest().ifPresent(Ticket::await));
    Releaser.awaitAll();
    timeline().ifPresent(Timeline::deliver);
    reportFault();
  }

  /** Throws, once, for work that nobody waited for and that met an index out of range. */
  public void reportFault() {
    String action = unreportedFault.getAndSet(null);
    if (action != null) {
      throw outOfRange(action);
    }
  }

  /**
   * Waits for all work, runs {@code whenIdle}, and frees everything. Closing again does nothing.
   */
  public void close(Runnable whenIdle) {
    Claim.awaitScopes(this);
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      Monitors.awaitUntil(this, () -> openWork == 0);
    }
    lanes.distinct().forEach(lane -> lane.latest().ifPresent(Ticket::awaitEnd));
    Releaser.awaitAll();
    whenIdle.run();
    lanes.distinct().forEach(Lane::close);
    mailboxes.close();
    devicePool.close();
    pinnedPool.close();
    try {
      timeline().ifPresent(Timeline::deliver);
    } finally {
      timeline().ifPresent(Timeline::close);
    }
  }

  Optional<Timeline> timeline() {
    return Optional.ofNullable(timeline);
  }

  static IllegalArgumentException outOfRange(String action) {
    return Checks.refuse(
        "%s: an id or offset on the GPU is outside its range; use ids that exist, and do not overwrite a batch's index tensors",
        action);
  }

  Mailboxes.Mailbox enter() {
    synchronized (this) {
      requireOpen();
      Mailboxes.Mailbox mailbox = mailboxes.take();
      openWork++;
      return mailbox;
    }
  }

  void leave() {
    try {
      timeline().ifPresent(Timeline::deliver);
    } finally {
      synchronized (this) {
        openWork--;
        notifyAll();
      }
    }
  }

  void finished(String action, Mailboxes.Mailbox mailbox) {
    if (mailbox.takeFault()) {
      unreportedFault.compareAndSet(null, action);
    }
    mailboxes.give(mailbox);
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException(
          "the accelerator is closed; close it after the pipelines and models that use it");
    }
  }
}
