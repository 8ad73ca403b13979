package io.graphflux.internal.importer;

import com.google.errorprone.annotations.FormatMethod;
import io.graphflux.importer.ColumnRole;
import io.graphflux.internal.files.Io;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What every step of one import works with.
 *
 * @param exact the inputs whose types or quotes say that their ids are spelled as they are meant
 */
record Context(
    Settings settings,
    Database db,
    Roles roles,
    List<String> notes,
    Set<String> exact,
    Times times) {
  /** The same, without the columns that were chosen for the other kind of table. */
  Context without(ColumnRole... others) {
    Map<ColumnRole, List<String>> chosen = new HashMap<>(roles.chosen());
    List.of(others).forEach(chosen::remove);
    return new Context(settings, db, new Roles(chosen), notes, exact, times);
  }

  /** Tells the user of a choice that was made, or of something left out. */
  @FormatMethod
  void note(String format, Object... arguments) {
    String note = String.format(Locale.ROOT, format, arguments);
    notes.add(note);
    settings.listener.accept(note);
  }

  /** Quoted names, of which only the first few are spelled out. */
  static String list(List<String> names) {
    String start =
        names.stream()
            .limit(8)
            .map(name -> '"' + Io.excerpt(name) + '"')
            .collect(Collectors.joining(", "));
    return names.size() > 8 ? start + " and " + (names.size() - 8) + " more" : start;
  }
}
