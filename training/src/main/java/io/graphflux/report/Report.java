package io.graphflux.report;

import io.graphflux.device.Device;
import io.graphflux.device.MemoryUse;
import io.graphflux.files.Draft;
import io.graphflux.pipeline.Activity;
import io.graphflux.training.Trainer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Collects a run's epochs, timings and memory use in bounded space, and draws them on one page. Any
 * thread may report to it.
 */
public final class Report implements Consumer<Activity> {
  /** The release that made a report. */
  public static final String VERSION = "0.2.0";

  /** The activity between an epoch's last step and its end. */
  public static final String VALIDATING = "validating";

  private static final int RECENT_ACTIVITIES = 20_000;
  private static final int MAX_READINGS = 512;

  /** The state after one batch. The miss rate is NaN without a cache. */
  record Reading(double seconds, double missRate, Map<String, MemoryUse> memory) {}

  private final List<Device> devices;
  private final Supplier<OptionalDouble> missRate;
  private final UnaryOperator<String> advice;
  private final long startNanos = System.nanoTime();
  private final Map<String, Long> totals = new LinkedHashMap<>();
  private final Deque<Activity> recent = new ArrayDeque<>();
  private final List<Trainer.Epoch> epochs = new ArrayList<>();
  private List<Reading> readings = new ArrayList<>();
  private Supplier<Map<String, String>> settings = Map::of;
  private long batches;
  private long batchesPerReading = 1;
  private long lastConsumed = startNanos;

  /** A report with the memory use of these devices. */
  public Report(Device... devices) {
    this(List.of(devices), OptionalDouble::empty, _ -> "");
  }

  /**
   * A report that knows more.
   *
   * @param missRate that of a feature cache so far, if there is one
   * @param advice what to change if the bottleneck is this stage, {@link Activity#CONSUMING} or
   *     {@link #VALIDATING}; or ""
   */
  public Report(
      List<Device> devices, Supplier<OptionalDouble> missRate, UnaryOperator<String> advice) {
    this.devices = devices;
    this.missRate = missRate;
    this.advice = advice;
  }

  /** Collects what {@code trainer} does from now on, and returns it. */
  public synchronized Trainer follow(Trainer trainer) {
    settings = trainer::settings;
    return trainer.observe(this).onEpoch(this::epochEnded);
  }

  /** What the training thread spent most of its time on, as a phrase. */
  public String bottleneck() {
    return Bottleneck.of(totals(), advice);
  }

  /**
   * Writes one HTML page, which replaces only an empty file or an earlier report.
   *
   * @param metric what the validation measures
   * @param results shown as a table
   */
  public void writeTo(Path file, String dataset, String metric, Map<String, ?> results) {
    String page = ReportPage.render(dataset, metric, results, bottleneck(), this);
    Draft.writeOutput(file, "report", draft -> Files.writeString(draft, page));
  }

  @Override
  public synchronized void accept(Activity activity) {
    totals.merge(activity.name(), activity.nanos(), Long::sum);
    show(activity);
    if (activity.name().equals(Activity.CONSUMING)) {
      lastConsumed = activity.endNanos();
    } else if (activity.name().equals(Activity.WAITING) && batches++ % batchesPerReading == 0) {
      read();
    }
  }

  /** Puts work on the timeline without counting it as the loader's, as for a GPU's streams. */
  public synchronized void show(Activity activity) {
    if (recent.size() == RECENT_ACTIVITIES) {
      recent.removeFirst();
    }
    recent.addLast(activity);
  }

  private synchronized void epochEnded(Trainer.Epoch epoch) {
    epochs.add(epoch);
    accept(
        new Activity(
            VALIDATING,
            Thread.currentThread().getName(),
            lastConsumed,
            System.nanoTime() - lastConsumed,
            0,
            false));
    lastConsumed = System.nanoTime();
  }

  /** The settings of the trainer that it follows, without those that are "unset". */
  public synchronized Map<String, String> settings() {
    Map<String, String> all = new TreeMap<>(settings.get());
    all.values().removeIf("unset"::equals);
    return all;
  }

  /** Nanoseconds by activity name, over the whole run. */
  synchronized Map<String, Long> totals() {
    return new LinkedHashMap<>(totals);
  }

  synchronized List<Activity> recent() {
    return List.copyOf(recent);
  }

  synchronized List<Reading> readings() {
    return List.copyOf(readings);
  }

  synchronized List<Trainer.Epoch> epochs() {
    return List.copyOf(epochs);
  }

  private void read() {
    Map<String, MemoryUse> memory = new LinkedHashMap<>();
    devices.forEach(device -> memory.put(device.name(), device.memory()));
    readings.add(
        new Reading(
            (System.nanoTime() - startNanos) / 1e9, missRate.get().orElse(Double.NaN), memory));
    if (readings.size() == MAX_READINGS) {
      List<Reading> all = readings;
      readings =
          IntStream.range(0, MAX_READINGS / 2)
              .mapToObj(i -> all.get(2 * i))
              .collect(Collectors.toCollection(ArrayList::new));
      batchesPerReading *= 2;
    }
  }
}
