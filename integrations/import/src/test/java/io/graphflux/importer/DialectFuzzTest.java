package io.graphflux.importer;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.fixtures.FuzzTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What is judged of a text table before the database sees it. */
public final class DialectFuzzTest extends FuzzTarget {
  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    new DialectFuzzTest().run(bytes);
  }

  @Override
  protected void parse(byte[] bytes, Path folder) throws IOException {

    Importer settings = Importer.of(Input.file(Path.of("")));
    Path file = Files.write(folder.resolve("t.csv"), bytes);
    List<String> lines = Lines.sample(file, settings.encoding);
    Dialect dialect = Dialect.of(file, lines, settings);
    assertThat(dialect.width()).isPositive();
    assertThat(dialect.skipped()).isBetween(0, lines.size());
  }
}
