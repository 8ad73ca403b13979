package io.graphflux.files;

import io.graphflux.errors.Checks;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A value in a YAML file, which knows its place for messages. Scalars stay text until they are
 * asked for as a number or flag, and are then spelled as for Python's YAML 1.1.
 *
 * @param key the name it is under, or that of the list it is in
 * @param value a String, a List or Map of nodes, or null if it is absent or YAML's null
 * @param size the number of values in it, with aliases expanded
 */
public record YamlNode(Path file, int line, String key, @Nullable Object value, long size) {
  private static final Pattern COUNT = Pattern.compile("\\+?(0|[1-9][0-9_]{0,17})");

  /** Reads a small document. Tags are ignored, so no object is ever constructed. */
  public static YamlNode read(Path file) {
    return YamlReader.read(file);
  }

  public boolean isAbsent() {
    return value == null;
  }

  /** The entry {@code name} of this mapping, which may be absent. */
  public YamlNode get(String name) {
    if (!(value instanceof Map<?, ?> entries)) {
      throw expected("a mapping with keys such as \"" + name + "\"");
    }
    return entries.get(name) instanceof YamlNode entry
        ? entry.named(name)
        : new YamlNode(file, line, name, null, 1);
  }

  /** The keys of this mapping. */
  public List<String> keys() {
    return value instanceof Map<?, ?> entries
        ? entries.keySet().stream().map(String.class::cast).toList()
        : List.of();
  }

  /** The items of this list; none if it is absent. */
  public List<YamlNode> items() {
    return switch (value) {
      case null -> List.of();
      case List<?> items -> items.stream().map(item -> ((YamlNode) item).named(key)).toList();
      default -> throw expected("a list, each item starting with \"- \"");
    };
  }

  public String text() {
    if (value instanceof String text) {
      return text;
    }
    throw expected("a text");
  }

  public String textOr(String fallback) {
    return isAbsent() ? fallback : text();
  }

  /** A whole number that is not negative and fits an int. */
  public int count() {
    if (value instanceof String text && COUNT.matcher(text).matches()) {
      long count = Long.parseLong(text.replace("_", ""));
      if (count <= Integer.MAX_VALUE) {
        return (int) count;
      }
    }
    throw expected("a whole number from 0 to " + Integer.MAX_VALUE);
  }

  public boolean flagOr(boolean fallback) {
    return switch (textOr(String.valueOf(fallback)).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw expected("true or false");
    };
  }

  /** A refusal of this value, which says what it should be. */
  public IllegalArgumentException expected(String what) {
    String found =
        switch (value) {
          case null -> "missing";
          case String text -> "\"" + Io.excerpt(text) + "\"";
          case List<?> _ -> "a list";
          default -> "a mapping";
        };
    return refuse(key + " is " + found + "; give " + what);
  }

  /** A refusal that names this value's file and line. */
  public IllegalArgumentException refuse(String message) {
    return Checks.refuse("%s, line %d: %s", file, line, message);
  }

  private YamlNode named(String name) {
    return new YamlNode(file, line, name, value, size);
  }
}
