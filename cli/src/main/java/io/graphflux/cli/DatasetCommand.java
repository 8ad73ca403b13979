package io.graphflux.cli;

import java.nio.file.Path;
import picocli.CommandLine.Parameters;

/** A command whose one argument is a data set. */
abstract class DatasetCommand implements Runnable {
  @Parameters(
      paramLabel = "DATASET",
      description = "A folder with a metadata.yaml, or communities.")
  Path folder = Path.of("");
}
