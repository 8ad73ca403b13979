package io.graphflux.cli;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonNull;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A command's two streams: results go to {@code out}, and notices and progress to {@code err}. */
record Output(PrintWriter out, PrintWriter err, boolean json) {
  /** JSON has no NaN or infinity, so they are written as null. */
  private static final JsonSerializer<Number> FINITE =
      (value, _, _) ->
          Double.isFinite(value.doubleValue()) ? new JsonPrimitive(value) : JsonNull.INSTANCE;

  private static final Gson GSON =
      new GsonBuilder()
          .disableHtmlEscaping()
          .serializeNulls()
          .registerTypeAdapter(Double.class, FINITE)
          .registerTypeAdapter(Float.class, FINITE)
          .create();

  /** Prints {@code fields} as one JSON line under {@code --json}, and otherwise {@code text}. */
  void result(Map<String, ?> fields, String text) {
    if (json) {
      jsonLine(fields);
    } else {
      out.println(text);
    }
  }

  void jsonLine(Map<String, ?> fields) {
    out.println(toJson(fields));
  }

  static String toJson(Map<String, ?> fields) {
    return GSON.toJson(fields);
  }

  /** Prints a title, and under it one line per field, or per element of a list of objects. */
  void outline(String title, Map<String, ?> fields) {
    out.println(title);
    fields.forEach(
        (name, value) -> {
          if (value instanceof List<?> list && !list.isEmpty() && list.getFirst() instanceof Map) {
            IntStream.range(0, list.size())
                .forEach(
                    i -> out.println("  " + name + "[" + i + "]: " + GSON.toJson(list.get(i))));
          } else {
            out.println("  " + name + ": " + GSON.toJson(value));
          }
        });
  }

  void notice(String text) {
    err.println(text);
  }

  Progress progress(String task, long steps) {
    return new Progress(err, task, steps);
  }

  static double round(double value, int decimals) {
    double scale = Math.pow(10, decimals);
    return Math.rint(value * scale) / scale;
  }
}
