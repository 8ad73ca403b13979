package io.graphflux.cli;

import io.graphflux.errors.Checks;
import java.util.Arrays;
import java.util.stream.DoubleStream;

/** Lists of numbers, in flags and in results. */
final class Numbers {
  private Numbers() {}

  /** NaN if there are none. */
  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return sorted.length == 0
        ? Double.NaN
        : (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  static long[] parse(String flag, String text) {
    try {
      return Arrays.stream(text.split(",", -1))
          .map(String::strip)
          .mapToLong(Long::parseLong)
          .toArray();
    } catch (NumberFormatException e) {
      throw Checks.refuse("%s is \"%s\"; give whole numbers with commas between them", flag, text);
    }
  }
}
