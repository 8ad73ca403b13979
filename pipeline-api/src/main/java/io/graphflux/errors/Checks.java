package io.graphflux.errors;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Refusals of bad input, worded as stage, value and remedy. */
public final class Checks {
  private Checks() {}

  @FormatMethod
  public static IllegalArgumentException refuse(String format, @Nullable Object... arguments) {
    return new Refusal(String.format(Locale.ROOT, format, arguments), null);
  }

  public static long atLeast(String stage, String name, long value, long least) {
    if (value < least) {
      throw refuse("%s: %s is %d; use %d or more", stage, name, value, least);
    }
    return value;
  }

  public static int atLeast(String stage, String name, int value, int least) {
    return (int) atLeast(stage, name, (long) value, least);
  }

  public static int oneTo(String stage, String name, int value, int most) {
    if (value < 1 || value > most) {
      throw refuse("%s: %s is %d; use 1 to %d", stage, name, value, most);
    }
    return value;
  }

  /** The value under {@code key}, or a refusal that lists the keys there are. */
  public static <K, V> V known(String what, K key, Map<K, ? extends V> values) {
    V value = values.get(key);
    if (value == null) {
      throw unknown(what, key, values.keySet());
    }
    return value;
  }

  /** Refuses a key that is given, and is none of these. */
  public static void requireKnown(String what, @Nullable Object key, Collection<?> known) {
    if (key != null && !known.contains(key)) {
      throw unknown(what, key, known);
    }
  }

  public static IllegalArgumentException unknown(
      String what, @Nullable Object key, Collection<?> known) {
    String remedy = known.isEmpty() ? "there are none" : "use one of " + quoted(known);
    return refuse("there is no %s \"%s\"; %s", what, key, remedy);
  }

  /** The only key, for the shortcuts that serve graphs with one type. */
  public static <K> K only(String what, Collection<K> keys) {
    if (keys.size() != 1) {
      throw refuse("there are %d %ss (%s); name the one you want", keys.size(), what, quoted(keys));
    }
    return keys.iterator().next();
  }

  /** Words such as {@code of type "paper"} with a leading space, or none for the unnamed type. */
  public static String ofType(String type) {
    return type.isEmpty() ? "" : " of type \"" + type + "\"";
  }

  /** The valid ids, as {@code 0..4}. */
  public static String range(long count) {
    return count == 0 ? "(empty)" : "0.." + (count - 1);
  }

  private static String quoted(Collection<?> values) {
    return values.stream().map(value -> "\"" + value + "\"").collect(Collectors.joining(", "));
  }
}
