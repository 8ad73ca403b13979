package io.graphflux.internal.importer;

import io.graphflux.internal.Checks;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads all of an import's columns of times as 64-bit integers on one time line. */
final class Times {
  /**
   * One column.
   *
   * @param perSecond its unit if it has dates, or numbers of the size of Unix times; else 0
   */
  private record Clock(
      String place, boolean dates, boolean fractions, long perSecond, long least, long greatest) {}

  private final @Nullable String format;
  private final List<Clock> clocks = new ArrayList<>();

  Times(@Nullable String format) {
    this.format = format;
  }

  /**
   * The expression for a stored table's times, which holds once they are {@linkplain #settle
   * settled}. The first row decides between numbers and dates.
   */
  String of(Table table, Column column) {
    Database db = table.db();
    String number = table.number(column);
    String formatted =
        format == null
            ? "NULL::TIMESTAMP"
            : "try_strptime(%s, %s)".formatted(column.text(), Database.literal(format));
    String factor = " * getvariable('time" + clocks.size() + "')";
    String place = table.origin() + ": times from the column " + column;
    String first =
        "SELECT %s IS NULL OR %s IS NOT NULL FROM %s".formatted(number, formatted, table);
    if (db.first(first).orElse(List.of()).contains("true")) {
      String time =
          "coalesce(epoch_ms(%s), CASE WHEN regexp_matches(%2$s, '^\\d{4}[-/]') THEN epoch_ms(try_cast(%2$s AS TIMESTAMPTZ)) END)"
              .formatted(formatted, column.text());
      table.require(
          column,
          time + " IS NULL",
          "write times like 2024-01-31T12:00:00Z, or give their form, as in --time-format '%d/%m/%Y %H:%M'; --ignore-columns leaves a column out");
      clocks.add(new Clock(place, true, false, 1000, Long.MAX_VALUE, Long.MAX_VALUE));
      return time + factor;
    }
    table.require(
        column,
        "NOT coalesce(abs(%s) < 9.2e18, false)".formatted(number),
        "give every row a time as a number, like the first; " + table.numberRemedy());
    String extent =
        "SELECT count_if(x <> floor(x)), (min(x) FILTER (x > 0))::BIGINT, ceil(max(x))::BIGINT FROM (SELECT %s AS x FROM %s)";
    long[] found = db.numbers(extent, number, table);
    long unit = unixUnit(found[1]) == unixUnit(found[2]) ? unixUnit(found[2]) : 0;
    clocks.add(new Clock(place, false, found[0] > 0, unit, found[1], found[2]));
    // A double would round times in nanoseconds.
    return found[0] > 0
        ? "round(" + number + factor + ")::BIGINT"
        : "coalesce(try_cast(%s AS BIGINT), %s::BIGINT)".formatted(column.sql(), number) + factor;
  }

  /** From 1973 to 2286, seconds have 9 or 10 digits, and each finer unit three more. */
  private static long unixUnit(long time) {
    int beyond = Long.toString(time).length() - 9;
    return time < 0 || beyond < 0 || beyond % 3 == 2 ? 0 : Math.powExact(1000L, beyond / 3);
  }

  /**
   * Brings all columns to the finest unit among them, or refuses those that have none in common.
   */
  void settle(Context context) {
    // Zero is the same in every unit.
    List<Clock> running = clocks.stream().filter(clock -> clock.greatest() > 0).toList();
    boolean unix = running.stream().allMatch(clock -> clock.perSecond() > 0);
    long finest = 1;
    for (Clock clock : running) {
      finest = Math.max(finest, (unix ? clock.perSecond() : 1) * (clock.fractions() ? 1000 : 1));
      for (Clock other : running) {
        if (clock.perSecond() == 0
            && other.perSecond() > 0
            && clock.greatest() < other.least() / 100) {
          throw Checks.refuse(
              "%s are numbers up to %d, but %s are %s; a data set has one time line, so write both alike, give the numbers' form, as in --time-format %%Y or %%Y%%m%%d, or use --ignore-columns",
              clock.place(),
              clock.greatest(),
              other.place(),
              other.dates() ? "dates" : "Unix times");
        }
      }
    }
    for (int i = 0; i < clocks.size(); i++) {
      Clock clock = clocks.get(i);
      long factor =
          Math.max(
              clock.fractions() && finest == 1 ? 1000 : 1,
              finest / (unix ? Math.max(1, clock.perSecond()) : 1));
      context.db().run("SET VARIABLE time" + i + " = " + factor + "::BIGINT");
      String unit =
          clock.dates()
              ? "in milliseconds since 1970, and in UTC where no zone is given"
              : "as given";
      String scaled = ", multiplied by " + factor + " to make all times whole and of one unit";
      context.note("%s, %s%s", clock.place(), unit, factor == 1 ? "" : scaled);
    }
  }
}
