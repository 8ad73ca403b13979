package io.graphflux.report;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** HTML and SVG built so that every string is escaped, and only {@code Markup} passes through. */
record Markup(String source) {
  private static final List<String> COLORS =
      List.of(
          "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c6d31", "#6b6ecf");

  /** Fills each {@code %s} of a constant template. */
  static Markup of(String template, Object... values) {
    return new Markup(
        String.format(Locale.ROOT, template, Arrays.stream(values).map(Markup::render).toArray()));
  }

  static Markup join(Stream<Markup> parts) {
    return new Markup(parts.map(Markup::source).collect(Collectors.joining("\n")));
  }

  static <T> Markup each(Collection<T> items, Function<T, Markup> render) {
    return join(items.stream().map(render));
  }

  static String color(int series) {
    return COLORS.get(series % COLORS.size());
  }

  static Markup legend(List<String> names, Function<String, String> color) {
    String entry = "<span><i style=\"background:%s\"></i>%s</span>";
    return of(
        "<p class=\"legend\">%s</p>", each(names, name -> of(entry, color.apply(name), name)));
  }

  private static String render(Object value) {
    return switch (value) {
      case Markup markup -> markup.source;
      case Double coordinate -> String.format(Locale.ROOT, "%.1f", coordinate);
      default ->
          value
              .toString()
              .replace("&", "&amp;")
              .replace("<", "&lt;")
              .replace(">", "&gt;")
              .replace("\"", "&quot;");
    };
  }
}
