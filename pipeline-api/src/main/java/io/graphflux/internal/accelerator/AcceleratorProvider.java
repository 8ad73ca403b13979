package io.graphflux.internal.accelerator;

import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.AcceleratorOptions;
import java.util.Optional;
import java.util.ServiceLoader;

/** The service that the {@code gpu} module offers. */
public interface AcceleratorProvider {
  /** The provider on the class path, or one that says that there is none. */
  static AcceleratorProvider load() {
    return ServiceLoader.load(AcceleratorProvider.class, AcceleratorProvider.class.getClassLoader())
        .findFirst()
        .orElseGet(Absent::new);
  }

  Optional<String> whyUnavailable(int index);

  /** Called only when {@link #whyUnavailable} is empty. */
  Accelerator open(AcceleratorOptions options);

  /** Stands for the missing module. */
  final class Absent implements AcceleratorProvider {
    private static final String REASON = "io.graphflux:gpu is not on the class path";

    @Override
    public Optional<String> whyUnavailable(int index) {
      return Optional.of(REASON);
    }

    @Override
    public Accelerator open(AcceleratorOptions options) {
      throw new IllegalStateException(REASON);
    }
  }
}
