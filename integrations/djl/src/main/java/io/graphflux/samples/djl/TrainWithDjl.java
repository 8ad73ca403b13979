package io.graphflux.samples.djl;

import io.graphflux.dataset.Dataset;
import io.graphflux.djl.Offline;
import java.nio.file.Path;
import java.util.Locale;

/** Trains {@link DjlSage}. It names no type of DJL's, so DJL is offline before any is loaded. */
public final class TrainWithDjl {
  private TrainWithDjl() {}

  /** Takes a data set folder, and optionally the number of epochs and a seed. */
  public static void main(String[] args) {
    try {
      Offline.enable();
      train(args);
    } catch (IllegalArgumentException e) {
      System.err.println("TrainWithDjl: " + e.getMessage());
      System.exit(2);
    }
  }

  private static void train(String[] args) {
    if (args.length < 1 || args.length > 3) {
      throw new IllegalArgumentException(
          "there are %d arguments; give DATASET [EPOCHS [SEED]]".formatted(args.length));
    }
    int epochs = number(args, 1, 100);
    if (epochs < 1) {
      throw new IllegalArgumentException("EPOCHS is " + epochs + "; use 1 or more");
    }
    int seed = number(args, 2, 0);
    if (TrainWithDjl.class.getResource("/native/lib/pytorch.properties") == null) {
      throw new IllegalArgumentException(
          "PyTorch's native libraries are not on the class path; build with -Ddjl.natives=PLATFORM, as docs/reference/integrations.md says");
    }
    try (Dataset data = Dataset.open(Path.of(args[0]))) {
      DjlTraining.Result best = new DjlTraining(data).run(epochs, seed, System.err);
      System.out.printf(
          Locale.ROOT,
          "best epoch %d: validation accuracy %.4f, test accuracy %.4f%n",
          best.epoch(),
          best.validation(),
          best.test());
    }
  }

  private static int number(String[] args, int index, int otherwise) {
    if (index < args.length && !args[index].matches("-?\\d{1,9}")) {
      throw new IllegalArgumentException(
          "argument %d is \"%s\"; give a whole number".formatted(index + 1, args[index]));
    }
    return index < args.length ? Integer.parseInt(args[index]) : otherwise;
  }
}
