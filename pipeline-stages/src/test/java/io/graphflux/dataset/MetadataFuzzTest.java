package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.fixtures.FuzzTarget;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** A metadata.yaml that is accepted opens, beside a few small arrays. */
public final class MetadataFuzzTest extends FuzzTarget {
  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    new MetadataFuzzTest().run(bytes);
  }

  @Override
  protected void parse(byte[] bytes, Path folder) throws IOException {

    Files.write(folder.resolve(Metadata.FILE), bytes);
    Metadata metadata = Metadata.read(folder);
    // Slashes and escapes could name files that are not this test's, and huge counts fill the disk.
    if (new String(bytes, StandardCharsets.ISO_8859_1).matches("(?s).*[/\\\\].*")
        || metadata.nodeCounts().values().stream().anyMatch(count -> count > 10_000)) {
      return;
    }
    Files.writeString(folder.resolve("e"), Folders.G);
    Folders.npy(folder.resolve("n"), "<i8", "5,", 0, 1, 2, 3, 4);
    Folders.npy(folder.resolve("p"), "<i4", "2, 2", 0, 3, 1, 2);
    Folders.npy(folder.resolve("f"), "<f4", "5, 1", 0, 0.5, 1, 2, 3);
    Folders.npy(folder.resolve("t"), "|u1", "4,", 'a', 'b', 'c', 'd');
    try (Dataset data = Dataset.open(folder)) {
      assertThat(data.warnings()).doesNotContain("");
      assertThat(data.graph().nodeTypes())
          .containsExactlyElementsOf(metadata.nodeCounts().keySet());
      assertThat(data.tasks()).hasSameSizeAs(metadata.tasks());
    }
  }
}
