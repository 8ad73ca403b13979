package io.graphflux.spark;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the tasks of one executor share: each value is made once, by the first that needs it. */
final class Resident {
  private static final ConcurrentMap<List<Object>, Resident> ALL = new ConcurrentHashMap<>();

  private @Nullable Object value;

  private Resident() {}

  /** The value for {@code name} that is made as {@code variant} says. A failure is not kept. */
  static <T> T get(String name, Object variant, Class<T> type, Supplier<T> make) {
    return type.cast(
        ALL.computeIfAbsent(List.of(name, variant, type), _ -> new Resident()).once(make));
  }

  /** Leaves the values for {@code names} to the garbage collector, once no task uses them. */
  static void forget(Predicate<String> names) {
    ALL.keySet().removeIf(key -> names.test((String) key.getFirst()));
  }

  private synchronized Object once(Supplier<?> make) {
    if (value == null) {
      value = requireNonNull(make.get());
    }
    return value;
  }
}
