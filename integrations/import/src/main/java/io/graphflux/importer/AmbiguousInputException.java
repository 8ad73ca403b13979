package io.graphflux.importer;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.graphflux.errors.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** An input can be read in several ways, and nothing in it says which is meant. */
public final class AmbiguousInputException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final String finding;
  private final transient Map<List<String>, String> readings = new LinkedHashMap<>();

  AmbiguousInputException(String finding) {
    super(new Refusal(finding, null));
    this.finding = finding;
  }

  /**
   * Adds a way to read it, and the flags of the command that ask for that. A value that ends in
   * {@code =} is a type, to put before each file of its flag.
   */
  @CanIgnoreReturnValue
  AmbiguousInputException or(String meaning, String... flags) {
    readings.put(List.of(flags), meaning);
    return this;
  }

  /** The finding, and under it each reading with what {@code command} makes of its flags. */
  public String describe(Function<List<String>, String> command) {
    return readings.entrySet().stream()
        .map(reading -> "\n  " + reading.getValue() + ":\n    " + command.apply(reading.getKey()))
        .collect(Collectors.joining("", finding, ""));
  }

  @Override
  public String getMessage() {
    return describe(flags -> String.join(" ", flags).replaceAll("=( |$)", "=FILE$1"));
  }
}
