package io.graphflux.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * Loads the driver that the tests run on, and reaches the emulated one's hooks. The property {@code
 * graphflux.gpu} chooses it: {@code installed} is whichever the system finds, taken for a real one,
 * and {@code emulated} is the default, but without skipping the tests where it cannot be built.
 */
final class Emulator {
  private static final String CHOICE = System.getProperty("graphflux.gpu", "");
  private static final Set<String> changed = ConcurrentHashMap.newKeySet();
  private static SymbolLookup driver;
  private static boolean saidSo;

  /** One operation that ran, with times in microseconds. */
  record Traced(String name, int stream, long start, long end) {
    boolean overlaps(Traced other) {
      return start < other.end && other.start < end;
    }
  }

  private Emulator() {}

  static synchronized void loadOrSkip() {
    if (driver != null) {
      return;
    }
    if (CHOICE.equals("installed")) {
      driver = SymbolLookup.libraryLookup("libcuda.so.1", Arena.global());
      return;
    }
    if (CHOICE.isEmpty() && !canBuild()) {
      String reason =
          "Skipping the GPU tests: their emulated driver needs Linux on x86-64, make and g++.";
      if (!saidSo) {
        System.out.println(reason);
        saidSo = true;
      }
      assumeTrue(false, reason);
    }
    build();
    // Once loaded by path, a library is also found by its name.
    driver = SymbolLookup.libraryLookup(Path.of("target/emulator/libcuda.so.1"), Arena.global());
    for (String library : List.of("libcublas.so.12", "libcublas.so.13")) {
      SymbolLookup _ =
          SymbolLookup.libraryLookup(Path.of("target/emulator", library), Arena.global());
    }
  }

  static boolean isActive() {
    return !CHOICE.equals("installed");
  }

  /** Skips the test on a real GPU. */
  static void set(String name, long value) {
    assumeTrue(isActive(), "needs the emulated driver's hooks");
    changed.add(name);
    try (Arena arena = Arena.ofConfined()) {
      call(
          "emulatorSet",
          FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, JAVA_LONG),
          arena.allocateFrom(name),
          value);
    }
  }

  /** Skips the test on a real GPU. */
  static long get(String name) {
    assumeTrue(isActive(), "needs the emulated driver's hooks");
    try (Arena arena = Arena.ofConfined()) {
      return (long)
          call(
              "emulatorGet",
              FunctionDescriptor.of(JAVA_LONG, ValueLayout.ADDRESS),
              arena.allocateFrom(name));
    }
  }

  /** Waits for a number to reach {@code expected}, and then for long enough to see it go beyond. */
  static void awaitSteady(String name, long expected) {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(60);
    while (get(name) < expected && System.nanoTime() < deadline) {
      LockSupport.parkNanos(1_000_000);
    }
    LockSupport.parkNanos(200_000_000);
    assertThat(get(name)).as(name).isEqualTo(expected);
  }

  /** Lets held work go on, and undoes every other setting. */
  static void reset() {
    List.copyOf(changed).forEach(name -> set(name, 0));
    changed.clear();
  }

  static String takeViolations() {
    return text("emulatorTakeViolations");
  }

  static List<Traced> takeTrace() {
    return text("emulatorTakeTrace")
        .lines()
        .map(line -> line.split(" ", 4))
        .map(
            words ->
                new Traced(
                    words[0],
                    Integer.parseInt(words[1]),
                    Long.parseLong(words[2]),
                    Long.parseLong(words[3])))
        .toList();
  }

  private static String text(String function) {
    return ((MemorySegment) call(function, FunctionDescriptor.of(ValueLayout.ADDRESS)))
        .reinterpret(Long.MAX_VALUE)
        .getString(0);
  }

  private static Object call(String function, FunctionDescriptor signature, Object... arguments) {
    try {
      return Linker.nativeLinker()
          .downcallHandle(driver.findOrThrow(function), signature)
          .invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  private static boolean canBuild() {
    return System.getProperty("os.name").equals("Linux")
        && System.getProperty("os.arch").equals("amd64")
        && Stream.of("make", "g++")
            .allMatch(
                tool ->
                    Stream.of(System.getenv("PATH").split(":", -1))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder, tool))));
  }

  private static void build() {
    try {
      Process make =
          new ProcessBuilder("make", "-s", "-j2", "-C", "src/test/native")
              .redirectErrorStream(true)
              .start();
      String output = new String(make.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
      assertThat(make.onExit().join().exitValue()).as(output).isZero();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
