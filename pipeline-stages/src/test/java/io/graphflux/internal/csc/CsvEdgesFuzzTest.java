package io.graphflux.internal.csc;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.fixtures.FuzzTarget;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** No CSV line of an accepted file is dropped, unless it has no digit or is a comment. */
public final class CsvEdgesFuzzTest extends FuzzTarget {
  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    new CsvEdgesFuzzTest().run(bytes);
  }

  @Override
  protected void parse(byte[] bytes, Path folder) throws IOException {

    List<Integer> counts = new ArrayList<>();
    CsvEdges.copy(
            new EdgeFile("", Files.write(folder.resolve("e.csv"), bytes), null, 100, 100),
            folder.resolve("e.npy"))
        .scan((_, _, count) -> counts.add(count));
    long rows =
        new String(bytes, StandardCharsets.UTF_8)
            .lines()
            .filter(line -> line.matches("(?s)[^#]*\\d.*"))
            .count();
    assertThat(counts.stream().mapToLong(count -> count).sum()).isEqualTo(rows);
  }
}
