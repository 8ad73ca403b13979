package io.graphflux.importer;

import io.graphflux.internal.Refusal;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/** An input can be read in several ways, and nothing in it says which is meant. */
public final class AmbiguousInputException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  /**
   * One way to read it, and the flags of the command that ask for that. A value that ends in {@code
   * =} is a type, to put before each file of its flag.
   */
  public record Reading(String meaning, List<String> flags) {
    public Reading(String meaning, String... flags) {
      this(meaning, List.of(flags));
    }
  }

  private final String finding;
  private final transient List<Reading> readings;

  public AmbiguousInputException(String finding, List<Reading> readings) {
    super(new Refusal(finding, null));
    this.finding = finding;
    this.readings = List.copyOf(readings);
  }

  /** The finding, and under it each reading with what {@code command} makes of its flags. */
  public String describe(Function<List<String>, String> command) {
    return readings.stream()
        .map(reading -> "\n  " + reading.meaning() + ":\n    " + command.apply(reading.flags()))
        .collect(Collectors.joining("", finding, ""));
  }

  @Override
  public String getMessage() {
    return describe(flags -> String.join(" ", flags).replaceAll("=( |$)", "=FILE$1"));
  }
}
