package io.graphflux.cli;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import io.graphflux.dataset.NodeIds;
import io.graphflux.dataset.Task;
import io.graphflux.device.DataType;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.Checks;
import io.graphflux.internal.files.Io;
import io.graphflux.internal.files.NpyHeader;
import io.graphflux.training.Objective;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file with a row of numbers per node, which appears whole or not at all.
 *
 * @param separator between the fields of a text file; empty for NumPy's format
 */
record NodeRowsFile(Path path, String separator) {
  private static final int ROWS_AT_ONCE = 4096;

  /** Refuses a name or a place that could not be written, before any work is done. */
  static NodeRowsFile at(Path path) {
    String name = path.toString().toLowerCase(Locale.ROOT);
    String separator =
        Map.of(".csv", ",", ".tsv", "\t", ".npy", "")
            .get(name.substring(Math.max(0, name.length() - 4)));
    if (separator == null) {
      throw Checks.refuse("--out is %s; name a .csv, .tsv or .npy file", path);
    }
    if (Files.isDirectory(path)
        || !Files.isDirectory(requireNonNull(path.toAbsolutePath().getParent()))) {
      throw Checks.refuse("--out is %s; name a file in a folder that exists", path);
    }
    return new NodeRowsFile(path, separator);
  }

  /** With a {@code task} the rows are its logits, and probabilities are written. */
  void write(Feature rows, NodeIds ids, @Nullable Task task) {
    Objective objective = task == null ? null : Objective.of(task);
    List<String> classNames = task == null ? List.of() : task.classNames();
    Path partial =
        path.resolveSibling(path.getFileName() + "." + ProcessHandle.current().pid() + ".part");
    try {
      try (OutputStream out =
          new BufferedOutputStream(Files.newOutputStream(partial, StandardOpenOption.CREATE_NEW))) {
        out.write(header(rows, objective));
        for (long from = 0; from < rows.rows(); from += ROWS_AT_ONCE) {
          int[] nodes =
              IntStream.range((int) from, (int) Math.min(rows.rows(), from + ROWS_AT_ONCE))
                  .toArray();
          float[] values =
              FeatureStore.empty()
                  .with(FeatureKey.node(""), rows)
                  .read(FeatureKey.node(""), nodes)
                  .toFloatArray();
          for (int i = 0; i < nodes.length; i++) {
            float[] row = Arrays.copyOfRange(values, i * rows.columns(), (i + 1) * rows.columns());
            out.write(encode(ids.idOf(nodes[i]), row, objective, classNames));
          }
        }
        out.flush();
        Files.move(partial, path, ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(partial);
      }
    } catch (IOException e) {
      throw Io.cannotWrite(path, e);
    }
  }

  private byte[] header(Feature rows, @Nullable Objective objective) {
    if (separator.isEmpty()) {
      return NpyHeader.encode(DataType.FLOAT32, rows.rows(), rows.columns());
    }
    Stream<String> first =
        objective instanceof Objective.Classes ? Stream.of("id", "class") : Stream.of("id");
    return line(
        first,
        IntStream.range(0, rows.columns())
            .mapToObj(column -> (objective == null ? "e" : "p") + column));
  }

  private byte[] encode(
      Object id, float[] row, @Nullable Objective objective, List<String> classNames) {
    int best = IntStream.range(0, row.length).reduce((a, b) -> row[b] > row[a] ? b : a).orElse(0);
    if (objective != null) {
      toProbabilities(row, best, objective);
    }
    if (separator.isEmpty()) {
      return MemorySegment.ofArray(row).toArray(JAVA_BYTE);
    }
    Stream<String> first =
        objective instanceof Objective.Classes
            ? Stream.of(cell(id), cell(classNames.isEmpty() ? best : classNames.get(best)))
            : Stream.of(cell(id));
    return line(
        first, IntStream.range(0, row.length).mapToObj(column -> Float.toString(row[column])));
  }

  private static String cell(Object value) {
    return value instanceof String text ? '"' + text.replace("\"", "\"\"") + '"' : value.toString();
  }

  private static void toProbabilities(float[] logits, int best, Objective objective) {
    double top = logits[best];
    double total =
        IntStream.range(0, logits.length).mapToDouble(i -> StrictMath.exp(logits[i] - top)).sum();
    for (int i = 0; i < logits.length; i++) {
      logits[i] =
          (float)
              (objective instanceof Objective.Classes
                  ? StrictMath.exp(logits[i] - top) / total
                  : 1 / (1 + StrictMath.exp(-logits[i])));
    }
  }

  private byte[] line(Stream<String> first, Stream<String> rest) {
    return Stream.concat(first, rest)
        .collect(Collectors.joining(separator, "", "\n"))
        .getBytes(StandardCharsets.UTF_8);
  }
}
