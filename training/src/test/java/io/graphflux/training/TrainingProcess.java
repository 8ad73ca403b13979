package io.graphflux.training;

import io.graphflux.sampling.Fanouts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Trains in a JVM of its own, and prints the weights' hashes. */
final class TrainingProcess {
  private TrainingProcess() {}

  /** With a folder it trains on links, with a checkpoint after every batch. */
  public static void main(String[] args) {
    System.out.println(args.length == 0 ? hashes(2) : checkpointed(Path.of(args[0]), 12));
  }

  static String hashes(int threads) {
    List<String> hashes = new ArrayList<>();
    for (Exercise exercise : List.of(Exercise.classes(), Exercise.links(), Exercise.crowded())) {
      int fanout = exercise.graph().nodeCount() > 1000 ? Fanouts.ALL : 2;
      try (Model model = exercise.builder().threads(threads).clipNorm(1).build()) {
        Trainer.of(model, exercise.shuffled().batches(12), exercise.loader(model, fanout))
            .epochs(1)
            .fit();
        hashes.add(model.weightsSha256());
      }
    }
    return hashes.toString();
  }

  static String checkpointed(Path folder, int epochs) {
    Exercise exercise = Exercise.links();
    try (Model model = exercise.builder().build()) {
      exercise.trainer(model).epochs(epochs).checkpoints(folder, 1).fit();
      return model.weightsSha256();
    }
  }

  static Process start(String jvmFlags, String... args) throws IOException {
    return start(List.of(), jvmFlags, args);
  }

  /** {@code wrapper} is a command that runs the rest of its arguments. */
  static Process start(List<String> wrapper, String jvmFlags, String... args) throws IOException {
    List<String> command = new ArrayList<>(wrapper);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:+UseSerialGC"));
    command.addAll(List.of(jvmFlags.split(" ")));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), TrainingProcess.class.getName()));
    command.addAll(List.of(args));
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }
}
