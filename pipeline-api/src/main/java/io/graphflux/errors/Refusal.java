package io.graphflux.errors;

import org.jspecify.annotations.Nullable;

/**
 * Bad input that GraphFlux has checked for. Any other {@link IllegalArgumentException}, such as the
 * JDK's, is a fault of the code that caused it.
 */
public class Refusal extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  public Refusal(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
