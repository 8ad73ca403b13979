package io.graphflux.importer;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads all of an import's columns of times as 64-bit integers on one time line. */
record Times(@Nullable String format, List<Clock> clocks) {
  private static final String DATES = "dates";
  private static final String UNIX = "Unix times";
  private static final String PLAIN = "plain numbers";

  /** In a column without a name, dates and numbers from 10^8 on are times. */
  private static final String NO_INSTANT =
      "FROM %s WHERE (%s >= 1e8 OR regexp_matches(%s, '^\\d{4}-\\d\\d-')) IS NOT TRUE";

  /**
   * One column.
   *
   * @param form one of the three above, or the format of dates that are written as numbers
   * @param perSecond its unit if it has dates, or reaches the size of Unix times; else 0
   */
  record Clock(String place, String form, boolean fractions, long perSecond) {
    boolean isAbsolute() {
      return form.equals(DATES) || form.equals(UNIX);
    }
  }

  static boolean areInstants(Table table, Column column) {
    return table.db().first(NO_INSTANT, table, table.number(column), column.text()).isEmpty();
  }

  /** Takes the column of times. Beside a second, such as a date, it may be just the time of day. */
  static Optional<Column> column(Rows rows) {
    Table table = rows.table();
    List<Column> all = rows.all(ColumnRole.TIME);
    boolean chosen = !rows.chosen(ColumnRole.TIME).isEmpty();
    if (all.size() > 1 && !chosen && !areInstants(table, all.get(0))) {
      AmbiguousInputException question =
          Context.ask(
              "%s has times in the columns %s; join a date and a time of day in one column, or choose",
              table.origin(), Column.show(all));
      all.reversed().forEach(one -> question.or("by " + one, "--time-column", table.flag(one)));
      throw question;
    }
    return rows.take(all.stream().findFirst());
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
      clocks.add(new Clock(place, DATES, false, 1000));
      return time + factor;
    }
    table.require(
        column,
        "NOT coalesce(abs(%s) < 9.2e18, false)".formatted(number),
        "give every row a time as a number, like the first; " + table.numberRemedy());
    String extent =
        "SELECT count_if(x <> floor(x)), (min(x) FILTER (x > 0))::BIGINT, ceil(max(x))::BIGINT, (min(x) FILTER (x > 1e7))::BIGINT, count_if(x > 1e9 AND log(greatest(x, 1)) %% 3 BETWEEN 1 AND 2) FROM (SELECT %s AS x FROM %s)";
    long[] found = db.numbers(extent, number, table);
    String form = form(found[2]);
    String low = form(found[3]);
    // A counter that passes through two units also has the sizes between them.
    boolean units = unixUnit(found[3]) != unixUnit(found[2]) && found[4] == 0;
    if (!form.equals(PLAIN) && !low.equals(PLAIN) && (units || !form.equals(low))) {
      String remedy = "others are as great as " + found[2] + ", so write all times in one unit";
      table.require(column, "%s::BIGINT = %s".formatted(number, found[3]), remedy);
    }
    boolean alike = form(found[1]).equals(form) && unixUnit(found[1]) == unixUnit(found[2]);
    // Zero is the same in every unit.
    form = found[2] == 0 && found[1] == 0 ? "" : alike ? form : PLAIN;
    clocks.add(new Clock(place, form, found[0] > 0, unixUnit(found[2])));
    // A double would round times in nanoseconds.
    return found[0] > 0
        ? "round(" + number + factor + ")::BIGINT"
        : "coalesce(try_cast(%s AS BIGINT), %s::BIGINT)".formatted(column.sql(), number) + factor;
  }

  private static String form(long time) {
    String digits = Long.toString(time);
    return digits.matches(
            "(19|20)\\d\\d(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])([0-2]\\d([0-5]\\d){0,2})?")
        ? "%Y%m%d%H%M%S".substring(0, digits.length() - 2)
        : unixUnit(time) > 0 ? UNIX : PLAIN;
  }

  /** From 1973 to 2286, seconds have 9 or 10 digits, and each finer unit three more. */
  private static long unixUnit(long time) {
    int beyond = Long.toString(time).length() - 9;
    return time < 0 || beyond < 0 || beyond % 3 == 2 ? 0 : Math.powExact(1000L, beyond / 3);
  }

  /** Brings all columns to the finest unit among them, or refuses two that have none in common. */
  void settle(Context context) {
    List<Clock> running = clocks.stream().filter(clock -> !clock.form().isEmpty()).toList();
    boolean unix = running.stream().anyMatch(Clock::isAbsolute);
    long finest = 1;
    for (Clock clock : running) {
      finest = Math.max(finest, (unix ? clock.perSecond() : 1) * (clock.fractions() ? 1000 : 1));
      for (Clock other : running) {
        boolean reaches = clock.form().equals(PLAIN) && clock.perSecond() == other.perSecond();
        boolean fits = other.form().equals(PLAIN) || clock.form().equals(other.form());
        if (!clock.isAbsolute() && !fits && !(reaches && other.isAbsolute())) {
          AmbiguousInputException question =
              Context.ask(
                  "%s are %s, but %s are %s; a data set has one time line, so write both alike, give the numbers' form, as in --time-format %%Y for years, or use --ignore-columns",
                  clock.place(), clock.form(), other.place(), other.form());
          throw clock.form().equals(PLAIN)
              ? question
              : question.or("if they are dates", "--time-format", clock.form());
        }
      }
    }
    for (int i = 0; i < clocks.size(); i++) {
      Clock clock = clocks.get(i);
      long factor = finest / (unix ? Math.max(1, clock.perSecond()) : 1);
      context.db().run("SET VARIABLE time" + i + " = " + factor + "::BIGINT");
      String unit =
          clock.form().equals(DATES)
              ? "in milliseconds since 1970, and in UTC where no zone is given"
              : "as given";
      String scaled = ", multiplied by " + factor + " to make all times whole and of one unit";
      context.note("%s, %s%s", clock.place(), unit, factor == 1 ? "" : scaled);
    }
  }
}
