package io.graphflux.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/**
 * Sorts a Flight Recorder profile of a pipeline by how many threads can be in each part at once,
 * and lists the waits for locks. It needs Linux, where samples follow CPU time.
 *
 * <p>Everything outside the stages' own work counts as serial, and so do the JVM's pauses.
 */
final class SerialShare {
  private static final Duration PERIOD = Duration.ofMillis(4);

  private final Map<String, Long> samples = new TreeMap<>();
  private final Map<String, Duration> waits = new TreeMap<>();
  private Duration pauses = Duration.ZERO;

  private SerialShare() {}

  static void print(Runnable work) throws IOException {
    Path file = Files.createTempFile("serial", ".jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.CPUTimeSample").with("throttle", PERIOD.toMillis() + "ms");
      recording.enable("jdk.ExecuteVMOperation").withoutThreshold();
      recording.enable("jdk.JavaMonitorEnter").withoutThreshold().withStackTrace();
      recording.enable("jdk.ThreadPark").withoutThreshold().withStackTrace();
      recording.start();
      work.run();
      recording.stop();
      recording.dump(file);
      SerialShare share = new SerialShare();
      RecordingFile.readAllEvents(file).forEach(share::add);
      share.print();
    } finally {
      Files.delete(file);
    }
  }

  private void print() {
    long all = samples.values().stream().mapToLong(Long::longValue).sum();
    double millis = (double) all * PERIOD.toMillis();
    System.out.printf("  of %d samples%n", all);
    samples.forEach((part, count) -> line(part, (double) count / (double) all));
    line("serial: the JVM's pauses", (double) pauses.toNanos() / 1e6 / millis);
    waits.forEach((lock, time) -> line("waits in " + lock, (double) time.toNanos() / 1e6 / millis));
  }

  private static void line(String name, double share) {
    System.out.printf("  %6.2f%%  %s%n", 100 * share, name);
  }

  private void add(RecordedEvent event) {
    List<String> stack = methods(event.getStackTrace());
    switch (event.getEventType().getName()) {
      case "jdk.CPUTimeSample" -> {
        if (!stack.isEmpty()) {
          samples.merge(part(event.getThread().getJavaName(), stack), 1L, Long::sum);
        }
      }
      case "jdk.ExecuteVMOperation" -> pauses = pauses.plus(event.getDuration());
      case "jdk.JavaMonitorEnter" -> waited(stack, event);
      default -> {
        if (stack.stream().anyMatch(method -> method.endsWith("Lock.lock"))) {
          waited(stack, event);
        }
      }
    }
  }

  private void waited(List<String> stack, RecordedEvent event) {
    stack.stream()
        .filter(method -> !method.startsWith("java.") && !method.startsWith("jdk."))
        .findFirst()
        .ifPresent(method -> waits.merge(method, event.getDuration(), Duration::plus));
  }

  private static String part(String thread, List<String> stack) {
    if (thread.startsWith("lettuce")) {
      return "one connection: " + thread;
    }
    for (String method : stack) {
      if (method.startsWith("io.graphflux.pipeline.Step.")) {
        // A step also passes its batch on, so only what it calls for the stage is parallel.
        boolean inStage = method.endsWith(".run") && stack.indexOf(method) > 0;
        return inStage ? "parallel: the stages' work" : "serial: between the stages";
      }
    }
    return "serial: between the stages";
  }

  private static List<String> methods(RecordedStackTrace trace) {
    return trace == null
        ? List.of()
        : trace.getFrames().stream()
            .map(frame -> frame.getMethod().getType().getName() + "." + frame.getMethod().getName())
            .toList();
  }
}
