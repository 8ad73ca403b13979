package io.graphflux.cli;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.files.Draft;
import io.graphflux.files.NpyStream;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file with a row of numbers per node, which appears whole or not at all. */
record NodeRowsFile(Path path, Format format) {
  private static final int ROWS_AT_ONCE = 4096;

  /** What a spreadsheet would calculate, or would if it lost the apostrophes before it. */
  private static final Pattern FORMULA =
      Pattern.compile("(?!-\\d+(\\.\\d+)?\\z)'*(\\h*[-=+@\uFF0D\uFF1D\uFF0B\uFF20]|[\\t\\r\\n])");

  enum Format {
    CSV,
    TSV,
    JSONL,
    NPY
  }

  private interface Sink {
    void accept(int node, float[] row, int best) throws IOException;
  }

  /** Refuses a name or a place that may not be written, before any work is done. */
  static NodeRowsFile at(Path path) {
    String name = path.toString().toUpperCase(Locale.ROOT);
    Format format =
        Stream.of(Format.values())
            .filter(known -> name.endsWith("." + known))
            .findFirst()
            .orElseThrow(
                () -> Checks.refuse("--out is %s; name a .jsonl, .csv, .tsv or .npy file", path));
    return new NodeRowsFile(path, format).sparing(List.of());
  }

  /** Refuses also if it is one of these inputs, as an earlier output that became a feature is. */
  NodeRowsFile sparing(List<Path> inputs) {
    Draft.requireReplaceable(path, format.name(), inputs.toArray(Path[]::new));
    return this;
  }

  /** Whether the file would have an apostrophe before this id. */
  boolean escapes(Object id) {
    return (format == Format.CSV || format == Format.TSV)
        && id instanceof String text
        && FORMULA.matcher(text).lookingAt();
  }

  /** With a {@code model} the rows are its predictions, and logits are written as probabilities. */
  void write(Feature rows, IntFunction<Object> ids, @Nullable Model model) {
    Draft.writeOutput(path, format.name(), draft -> write(draft, rows, ids, model));
  }

  private void write(Path file, Feature rows, IntFunction<Object> ids, @Nullable Model model)
      throws IOException {
    Objective objective = model == null ? null : model.objective().each();
    if (format == Format.NPY) {
      try (NpyStream out = new NpyStream(file, DataType.FLOAT32, rows.rows(), rows.columns())) {
        scan(rows, objective, (_, row, _) -> out.put(row));
        out.finish();
      }
      return;
    }
    List<String> classNames = model == null ? List.of() : model.classNames();
    try (Writer out = Files.newBufferedWriter(file)) {
      out.write(format == Format.JSONL ? "" : header(rows, objective, classNames));
      scan(
          rows,
          objective,
          (node, row, best) ->
              out.write(encode(ids.apply(node), row, best, objective, classNames)));
    }
  }

  private static void scan(Feature rows, @Nullable Objective objective, Sink sink)
      throws IOException {
    for (long from = 0; from < rows.rows(); from += ROWS_AT_ONCE) {
      int[] nodes =
          IntStream.range((int) from, (int) Math.min(rows.rows(), from + ROWS_AT_ONCE)).toArray();
      float[] values = FeatureRows.read(rows, nodes).toFloatArray();
      for (int i = 0; i < nodes.length; i++) {
        float[] row = Arrays.copyOfRange(values, i * rows.columns(), (i + 1) * rows.columns());
        int best =
            IntStream.range(0, row.length).reduce((a, b) -> row[b] > row[a] ? b : a).orElse(0);
        sink.accept(nodes[i], objective == null ? row : objective.scores(row), best);
      }
    }
  }

  private String header(Feature rows, @Nullable Objective objective, List<String> classNames) {
    Stream<String> first =
        objective instanceof Objective.Classes ? Stream.of("id", "class") : Stream.of("id");
    String prefix = objective == null ? "e" : objective.isRegression() ? "y" : "p";
    return line(
        first,
        IntStream.range(0, rows.columns())
            .mapToObj(
                column ->
                    classNames.isEmpty() ? prefix + column : cell("p_" + classNames.get(column))));
  }

  private String encode(
      Object id, float[] row, int best, @Nullable Objective objective, List<String> classNames) {
    Map<String, Object> fields = new LinkedHashMap<>(Map.of("id", id));
    if (objective instanceof Objective.Classes) {
      fields.put("class", classNames.isEmpty() ? best : classNames.get(best));
    }
    if (format == Format.JSONL) {
      fields.put(
          objective == null ? "embedding" : "scores",
          IntStream.range(0, row.length).mapToObj(i -> row[i]).toList());
      return Output.toJson(fields) + "\n";
    }
    return line(
        fields.values().stream().map(NodeRowsFile::cell),
        IntStream.range(0, row.length).mapToObj(column -> Float.toString(row[column])));
  }

  private static String cell(Object value) {
    if (!(value instanceof String text)) {
      return value.toString();
    }
    return (FORMULA.matcher(text).lookingAt() ? "\"'" : "\"") + text.replace("\"", "\"\"") + '"';
  }

  private String line(Stream<String> first, Stream<String> rest) {
    return Stream.concat(first, rest)
        .collect(Collectors.joining(format == Format.CSV ? "," : "\t", "", "\n"));
  }
}
