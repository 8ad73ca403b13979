package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import io.graphflux.dataset.Dataset;
import io.graphflux.errors.Checks;
import io.graphflux.importer.BuiltinDatasets;
import java.io.PrintWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags for built-in names, which stand for data sets that are downloaded on first use. */
final class DownloadOptions {
  private static final int MIB = 1 << 20;

  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      defaultValue = "${env:GRAPHFLUX_DATA_DIR}",
      description =
          "Where built-in data sets, such as ogbn-arxiv or reddit, are kept (default: in the user's"
              + " cache).")
  private @Nullable Path cache;

  @Option(
      names = "--mirror",
      paramLabel = "URL",
      defaultValue = "${env:GRAPHFLUX_MIRROR}",
      description = "Download built-in data sets from here, not from their publishers.")
  private @Nullable URI mirror;

  /**
   * The folder that a DATASET means. A data set's folder wins over a name that is spelled alike.
   */
  Path resolve(Path dataset) {
    Optional<String> name =
        BuiltinDatasets.names().stream().filter(dataset.toString()::equalsIgnoreCase).findFirst();
    if (name.isEmpty() || Files.exists(dataset.resolve(Dataset.METADATA_FILE))) {
      if (Files.isRegularFile(dataset) && !dataset.endsWith(Dataset.METADATA_FILE)) {
        String file = dataset.toString();
        String out = file.replaceFirst("(\\.\\w+)+$", "");
        throw Checks.refuse(
            "%s is a file, and a data set is a folder; if it lists edges, make one of it, with any labels in --nodes FILE:%n  %s",
            file,
            Remedies.command(
                List.of(
                    "import", "--edges", file, "--out", out.equals(file) ? file + "-graph" : out)));
      }
      if (dataset.getNameCount() == 1 && !Files.exists(dataset)) {
        throw Checks.refuse(
            "%s does not exist; give a folder with a %s in it, or one of the names %s, %s",
            dataset,
            Dataset.METADATA_FILE,
            OpenOptions.BUILT_IN,
            String.join(", ", BuiltinDatasets.names()));
      }
      return dataset;
    }
    // Else the JDK gives no login to a proxy for https, even one that the user wrote in its
    // address.
    System.getProperties().putIfAbsent("jdk.http.auth.tunneling.disabledSchemes", "");
    BuiltinDatasets source = BuiltinDatasets.defaults();
    source = cache == null ? source : source.cacheFolder(cache);
    source = mirror == null ? source : source.mirror(mirror);
    try (Display display = new Display(requireNonNull(command).commandLine().getErr())) {
      return source.folder(name.get(), display);
    }
  }

  /** Shows a download as a bar that counts MiB. */
  private static final class Display implements BuiltinDatasets.Listener, AutoCloseable {
    private final PrintWriter err;
    private @Nullable Progress bar;
    private long shown;

    Display(PrintWriter err) {
      this.err = err;
    }

    @Override
    public void downloaded(long bytes, long total) {
      if (bar == null || bytes / MIB < shown) {
        close();
        bar = new Progress(err, "download", total < 0 ? -1 : total / MIB);
      }
      for (; shown < bytes / MIB; shown++) {
        bar.step("MiB");
      }
    }

    @Override
    public void note(String text) {
      close();
      err.println(text);
    }

    @Override
    public void close() {
      if (bar != null) {
        bar.close();
      }
      bar = null;
      shown = 0;
    }
  }
}
