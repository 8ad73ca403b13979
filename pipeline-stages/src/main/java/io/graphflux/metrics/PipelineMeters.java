package io.graphflux.metrics;

import io.graphflux.device.Device;
import io.graphflux.device.MemoryUse;
import io.graphflux.pipeline.Activity;
import io.graphflux.stages.Stages;
import io.micrometer.core.instrument.DistributionSummary;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.ToLongFunction;

/**
 * An observer for {@link Stages#observe} that feeds a registry: the timer {@code graphflux.stage}
 * and the summary {@code graphflux.stage.bytes}, tagged by {@code stage} and {@code outcome}.
 * Thread-safe.
 */
public final class PipelineMeters implements Consumer<Activity> {
  private record Kind(String stage, boolean failed) {}

  private record Meters(Timer time, DistributionSummary bytes) {}

  private final MeterRegistry registry;
  private final Map<Kind, Meters> meters = new ConcurrentHashMap<>();

  private PipelineMeters(MeterRegistry registry) {
    this.registry = registry;
  }

  /** Each meter is registered when its stage first reports. */
  public static PipelineMeters of(MeterRegistry registry) {
    return new PipelineMeters(registry);
  }

  /** Adds the gauge {@code graphflux.memory}, tagged by {@code device} and {@code use}. */
  public PipelineMeters watch(Device device) {
    memory(device, "leased", MemoryUse::leased);
    memory(device, "tables", MemoryUse::tables);
    memory(device, "idle", MemoryUse::idle);
    return this;
  }

  /**
   * Adds the gauge {@code graphflux.cache.miss.rate}, tagged by {@code cache}, as in {@code
   * watch("feat", cache::missRate)}.
   */
  public PipelineMeters watch(String cache, DoubleSupplier missRate) {
    Gauge.builder("graphflux.cache.miss.rate", missRate::getAsDouble)
        .tag("cache", cache)
        .register(registry);
    return this;
  }

  @Override
  public void accept(Activity activity) {
    Meters own =
        meters.computeIfAbsent(new Kind(activity.name(), activity.failed()), this::register);
    own.time().record(Duration.ofNanos(activity.nanos()));
    own.bytes().record((double) activity.bytes());
  }

  private Meters register(Kind kind) {
    String[] tags = {"stage", kind.stage(), "outcome", kind.failed() ? "failure" : "success"};
    return new Meters(
        Timer.builder("graphflux.stage").tags(tags).register(registry),
        DistributionSummary.builder("graphflux.stage.bytes")
            .baseUnit("bytes")
            .tags(tags)
            .register(registry));
  }

  private void memory(Device device, String use, ToLongFunction<MemoryUse> part) {
    Gauge.builder("graphflux.memory", () -> part.applyAsLong(device.memory()))
        .baseUnit("bytes")
        .tags("device", device.name(), "use", use)
        .register(registry);
  }
}
