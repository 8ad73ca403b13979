package io.graphflux.internal.visibility;

import io.graphflux.device.Tensor;
import io.graphflux.internal.Hash;
import io.graphflux.internal.graph.EdgeTest;
import io.graphflux.internal.memory.Elements;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntToLongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A set of items, as ascending hashes of their type, ends and time. A label is no part of it. */
public record Links(long[] identities) {
  /** The items of the sets, with their reverses in each type that {@code mirrors} gives. */
  static Links of(
      List<Listed> sets,
      boolean negativesToo,
      Function<String, List<String>> mirrors,
      @Nullable String time) {
    LongStream.Builder all = LongStream.builder();
    for (Listed set : sets) {
      int[] rows = set.rows().filter(row -> negativesToo || set.isPositive(row)).toArray();
      Arrays.stream(rows).mapToLong(identity(set, set.type(), false, time)).forEach(all);
      for (String mirror : mirrors.apply(set.type())) {
        Arrays.stream(rows).mapToLong(identity(set, mirror, true, time)).forEach(all);
      }
    }
    return new Links(all.build().sorted().toArray());
  }

  /** A link that is listed with no time is one at all times. */
  public EdgeTest ofType(String type) {
    long kind = Hash.of(0, type);
    return (source, destination, time) -> {
      long pair = Hash.of(kind, (long) destination << 32 | source);
      return has(at(pair, (double) time))
          || (time != Times.TIMELESS && has(at(pair, (double) Times.TIMELESS)));
    };
  }

  /** The rows of a set that are not among these. */
  int[] absent(Listed set, @Nullable String time) {
    IntToLongFunction identity = identity(set, set.type(), false, time);
    return set.rows().filter(row -> !has(identity.applyAsLong(row))).toArray();
  }

  private boolean has(long identity) {
    return Arrays.binarySearch(identities, identity) >= 0;
  }

  /** Times are read as doubles, because a column that is never used as one may hold fractions. */
  private static IntToLongFunction identity(
      Listed set, String type, boolean reversed, @Nullable String time) {
    long kind = Hash.of(0, type);
    Tensor times = time == null ? null : Times.column(set.columns(), time).orElse(null);
    return row ->
        at(
            Hash.of(kind, set.key(row, reversed)),
            times == null
                ? (double) Times.TIMELESS
                : Elements.getDouble(times.segment(), times.dataType(), row));
  }

  private static long at(long item, double time) {
    return Hash.of(item, Double.doubleToLongBits(time));
  }
}
