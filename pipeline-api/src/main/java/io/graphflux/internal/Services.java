package io.graphflux.internal;

import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Supplier;

/** Finds what implements a public interface, which so need not know its implementation. */
public final class Services {
  private Services() {}

  /** It makes a new instance at each call. */
  public static <T> Optional<Supplier<T>> find(Class<T> type) {
    return ServiceLoader.load(type, Services.class.getClassLoader()).stream()
        .<Supplier<T>>map(provider -> provider)
        .findFirst();
  }

  /** {@code module} is the one that provides it. */
  public static <T> Supplier<T> require(Class<T> type, String module) {
    return find(type)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "nothing implements "
                        + type.getName()
                        + "; put io.graphflux:"
                        + module
                        + " on the class path, with its META-INF/services"));
  }
}
