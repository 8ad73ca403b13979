package io.graphflux.cli;

import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs the common commands on a tiny graph, so that the launcher can save the classes they load.
 */
final class Rehearsal {
  private static final List<String> COMMANDS =
      List.of(
          "generate --nodes 600 --out",
          "info",
          "sample --seeds 0 --fanout 2 --json",
          "bench --warmup 1 --windows 1 --batches 1 --batch-size 64 --json",
          "bench --workload labor --warmup 1 --windows 1 --batches 1 --batch-size 64"
              + " --feature-storage mapped",
          "train --epochs 1 --num-hidden 8 --fanout 2,2 --mode cpu-cpu-cpu");

  private Rehearsal() {}

  /** The one argument is a new folder, for the graph. */
  public static void main(String[] args) {
    System.exit(run(new PrintWriter(System.out, true, System.out.charset()), args[0]));
  }

  /** The worst of the commands' exit statuses. */
  static int run(PrintWriter out, String folder) {
    int worst = 0;
    for (String command : COMMANDS) {
      String[] args =
          Stream.concat(Stream.of(command.split(" ", -1)), Stream.of(folder))
              .toArray(String[]::new);
      worst = Math.max(worst, Main.run(out, out, args));
    }
    return worst;
  }
}
