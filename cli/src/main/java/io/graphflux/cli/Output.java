package io.graphflux.cli;

import com.google.errorprone.annotations.FormatMethod;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonNull;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;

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

  /** Prints {@code fields} as one JSON line under {@code --json}, and otherwise the text. */
  @FormatMethod
  void result(Map<String, ?> fields, String format, Object... arguments) {
    out.println(json ? toJson(fields) : String.format(Locale.ROOT, format, arguments));
  }

  static String toJson(Map<String, ?> fields) {
    return GSON.toJson(fields);
  }

  /**
   * The same, with a title as the text, and under it one line per field, or per element of a list
   * of objects.
   */
  void outline(String title, Map<String, ?> fields) {
    result(fields, "%s", title);
    if (!json) {
      fields.forEach(this::field);
    }
  }

  private void field(String name, Object value) {
    if (value instanceof List<?> list && !list.isEmpty() && list.getFirst() instanceof Map) {
      for (int i = 0; i < list.size(); i++) {
        out.println("  " + name + "[" + i + "]: " + GSON.toJson(list.get(i)));
      }
    } else {
      out.println("  " + name + ": " + GSON.toJson(value));
    }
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
