package io.graphflux.report;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A figure with one line per series. Points that are not finite are left out. */
record LineChart(
    String title, String xLabel, double finestX, double[] x, Map<String, double[]> series) {
  private static final double LEFT = 52;
  private static final double RIGHT = 445;
  private static final double TOP = 10;
  private static final double BOTTOM = 200;

  Markup render() {
    OptionalDouble largest =
        series.values().stream().flatMapToDouble(Arrays::stream).filter(Double::isFinite).max();
    if (largest.isEmpty()) {
      return Markup.of(
          "<figure><figcaption>%s</figcaption><p>Not measured in this run.</p></figure>", title);
    }
    Axis across = Axis.upTo(x[x.length - 1], finestX, LEFT, RIGHT);
    Axis up = Axis.upTo(largest.getAsDouble(), 0, BOTTOM, TOP);
    List<String> names = List.copyOf(series.keySet());
    Function<String, String> color = name -> Markup.color(names.indexOf(name));
    return Markup.of(
        "<figure><figcaption>%s</figcaption><svg viewBox=\"0 0 460 240\" role=\"img\" aria-label=\"%s\">%s%s%s<text x=\"248\" y=\"234\" text-anchor=\"middle\">%s</text></svg>%s</figure>",
        title,
        title,
        Markup.each(
            up.ticks(),
            tick ->
                Markup.of(
                    "<path class=\"grid\" d=\"M%s %sH%s\"/><text x=\"%s\" y=\"%s\" text-anchor=\"end\">%s</text>",
                    LEFT, up.at(tick), RIGHT, LEFT - 6, up.at(tick) + 4, Axis.label(tick))),
        Markup.each(
            across.ticks(),
            tick ->
                Markup.of(
                    "<text x=\"%s\" y=\"%s\" text-anchor=\"middle\">%s</text>",
                    across.at(tick), BOTTOM + 16, Axis.label(tick))),
        Markup.each(names, name -> line(name, across, up, color.apply(name))),
        xLabel,
        names.size() > 1 ? Markup.legend(names, color) : "");
  }

  private Markup line(String name, Axis across, Axis up, String color) {
    double[] y = requireNonNull(series.get(name));
    List<Markup> points =
        IntStream.range(0, x.length)
            .filter(i -> Double.isFinite(y[i]))
            .mapToObj(i -> Markup.of("%s,%s", across.at(x[i]), up.at(y[i])))
            .toList();
    // The last point is repeated, so that a single one shows as a dot.
    return Markup.of(
        "<polyline stroke=\"%s\" points=\"%s\"/>",
        color, Markup.join(Stream.concat(points.stream(), points.reversed().stream().limit(1))));
  }
}
