package io.graphflux.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.IntStream;

/** A linear scale from values to pixels, with round ticks. */
record Axis(double low, double high, double step, double from, double to) {
  /** Covers 0 to {@code largest} with ticks at least {@code finest} apart. */
  static Axis upTo(double largest, double finest, double from, double to) {
    double rough = Math.max(finest, (largest > 0 ? largest : 1) / 5);
    double power = Math.pow(10, Math.floor(Math.log10(rough)));
    double step =
        power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    return new Axis(0, step * Math.max(1, Math.ceil(largest / step)), step, from, to);
  }

  double at(double value) {
    return from + (value - low) / (high - low) * (to - from);
  }

  List<Double> ticks() {
    return IntStream.rangeClosed(0, (int) Math.round((high - low) / step))
        .mapToObj(i -> low + i * step)
        .toList();
  }

  static String label(double value) {
    return BigDecimal.valueOf(value).round(new MathContext(6)).stripTrailingZeros().toPlainString();
  }
}
