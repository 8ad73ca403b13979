package io.graphflux.importer;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.dataset.Dataset;
import io.graphflux.fixtures.FuzzTarget;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Edges that are imported, from text, Matrix Market or NumPy, open with the reported counts. */
public final class ImportFuzzTest extends FuzzTarget {
  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    new ImportFuzzTest().run(bytes);
  }

  @Override
  protected void parse(byte[] bytes, Path folder) throws IOException {

    // A matrix that says it has a billion rows is valid, and fills the disk.
    if (new String(bytes, StandardCharsets.ISO_8859_1).matches("(?is).*matrixmarket.*\\d{5}.*")) {
      return;
    }
    Path file = Files.write(folder.resolve("edges"), bytes);
    Path out = folder.resolve("out");
    ImportReport report = Importer.of(Input.file(file)).threads(1).writeTo(out);
    try (Dataset data = Dataset.open(out)) {
      report
          .nodes()
          .forEach((type, count) -> assertThat(data.graph().nodeCount(type)).isEqualTo(count));
    } catch (IllegalArgumentException e) {
      throw new AssertionError("the import wrote a data set that does not open", e);
    }
  }
}
