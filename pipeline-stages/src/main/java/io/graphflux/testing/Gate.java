package io.graphflux.testing;

import io.graphflux.batch.Batch;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.pipeline.Stage;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import reactor.core.publisher.Operators;

/**
 * Holds a fetch, a stage or a consumer, so that a test can see what goes on meanwhile. It starts
 * shut, and counts those who arrive. Close it before the pipeline, which lets everyone pass.
 */
public final class Gate implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private long arrived;
  private long admitted;

  /** Arrives, and waits until let through. */
  public synchronized void pass() {
    long place = ++arrived;
    notifyAll();
    await(() -> place <= admitted, "nobody opened the gate");
  }

  /** A stage in which each batch {@link #pass}es. */
  public <B extends Batch> Stage<B, B> stage() {
    return Stage.blocking(
        "gate",
        batch -> {
          pass();
          return batch;
        });
  }

  /** {@code feature}, with a {@link #pass} before each read. */
  public Feature before(Feature feature) {
    return new FeatureView(feature) {
      @Override
      public void read(Tensor ids, Tensor out) {
        pass();
        feature.read(ids, out);
      }
    };
  }

  /** Waits until so many have arrived in all, and fails the test if they never do. */
  public synchronized void awaitArrivals(int count) {
    await(() -> arrived >= count, "fewer than " + count + " arrived");
  }

  /** How many have arrived, those who went through included. */
  public synchronized long arrivals() {
    return arrived;
  }

  /** Lets {@code count} more through, in the order of arrival. */
  public synchronized void admit(int count) {
    admitted = Operators.addCap(admitted, count);
    notifyAll();
  }

  /** Lets everyone through from now on. */
  @Override
  public synchronized void close() {
    admitted = Long.MAX_VALUE;
    notifyAll();
  }

  private synchronized void await(BooleanSupplier condition, String otherwise) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    try {
      while (!condition.getAsBoolean()) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          throw new AssertionError(otherwise + " within " + PATIENCE.toSeconds() + " s");
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("interrupted at the gate", e);
    }
  }
}
