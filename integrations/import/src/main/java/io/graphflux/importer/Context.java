package io.graphflux.importer;

import com.google.errorprone.annotations.FormatMethod;
import io.graphflux.files.Io;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * What every step of one import works with.
 *
 * @param chosen the names of the columns that the user gave a role
 * @param exact the inputs whose types or quotes say that their ids are spelled as they are meant
 */
record Context(
    Importer settings,
    Database db,
    Map<ColumnRole, List<String>> chosen,
    List<String> notes,
    Set<String> exact,
    Times times) {
  /** The same, without the columns that were chosen for the other kind of table. */
  Context without(ColumnRole... others) {
    Map<ColumnRole, List<String>> own = new HashMap<>(chosen);
    List.of(others).forEach(own::remove);
    return new Context(settings, db, own, notes, exact, times);
  }

  /** Tells the user of a choice that was made, or of something left out. */
  @FormatMethod
  void note(String format, Object... arguments) {
    String note = String.format(Locale.ROOT, format, arguments);
    notes.add(note);
    settings.listener.accept(note);
  }

  /** The refusal of an input that has several readings, which the caller adds. */
  @FormatMethod
  static AmbiguousInputException ask(String format, Object... arguments) {
    return new AmbiguousInputException(String.format(Locale.ROOT, format, arguments));
  }

  /** Quoted names, of which only the first few are spelled out. */
  static String list(List<String> names) {
    List<String> first = names.stream().limit(8).map(name -> '"' + Io.excerpt(name) + '"').toList();
    String start = String.join(", ", first);
    return names.size() > 8 ? start + " and " + (names.size() - 8) + " more" : start;
  }
}
