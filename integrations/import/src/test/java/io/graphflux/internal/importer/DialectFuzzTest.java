package io.graphflux.internal.importer;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.fixtures.FuzzTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What is judged and copied of a text table before the database sees it. */
public final class DialectFuzzTest extends FuzzTarget {
  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    new DialectFuzzTest().run(bytes);
  }

  @Override
  protected void parse(byte[] bytes, Path folder) throws IOException {

    Settings settings = new Settings();
    Path file = Files.write(folder.resolve("t.csv"), bytes);
    List<String> lines = Lines.sample(file, settings.encoding);
    Dialect dialect = Dialect.of(file, lines, settings, new Roles(settings.columns));
    Path copy = folder.resolve("copy");
    Lines.copy(file, settings.encoding, dialect, copy);
    assertThat(dialect.width()).isPositive();
    assertThat(Files.readAllLines(copy).stream().limit(lines.size())).hasSameSizeAs(lines);
  }
}
