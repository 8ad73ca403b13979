package io.graphflux.dataset;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a test's own main class in a second process. */
final class AnotherJvm {
  private AnotherJvm() {}

  static ProcessBuilder running(Class<?> main, Path argument, String... options) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of(options));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), main.getName(), argument.toString()));
    return new ProcessBuilder(command);
  }
}
