package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/** One run of the command, in this process. */
record Cli(int status, String out, String err) {
  static Cli run(Object... args) {
    return reading("", args);
  }

  static Cli reading(String input, Object... args) {
    InputStream own = System.in;
    System.setIn(new ByteArrayInputStream(input.getBytes(StandardCharsets.UTF_8)));
    try {
      return capture(args);
    } finally {
      System.setIn(own);
    }
  }

  private static Cli capture(Object... args) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.run(
            new PrintWriter(out, true),
            new PrintWriter(err, true),
            Stream.of(args).map(String::valueOf).toArray(String[]::new));
    return new Cli(status, out.toString(), err.toString());
  }

  /** The JSON lines of a run that must have succeeded. */
  List<JsonObject> lines() {
    assertThat(status).as(err).isZero();
    return out.lines().map(line -> JsonParser.parseString(line).getAsJsonObject()).toList();
  }

  /** The message of a run that must have been refused. */
  String refusal() {
    assertThat(status).as(out + err).isEqualTo(2);
    assertThat(err).doesNotContain("\tat ");
    return err;
  }
}
