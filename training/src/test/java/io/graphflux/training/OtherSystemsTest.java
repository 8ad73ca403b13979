package io.graphflux.training;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.graphflux.files.Draft;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes to in-memory file systems with the paths and attributes of Windows and of macOS. */
class OtherSystemsTest {
  @ParameterizedTest
  @ValueSource(strings = {"windows", "macOS"})
  void aRunResumesFromItsCheckpointsAndLeavesNoDraft(String system, @TempDir Path real)
      throws IOException {
    try (FileSystem files = open(system)) {
      Path folder = files.getPath("my runs", "first");
      TrainingProcess.checkpointed(folder, 1);

      assertThat(TrainingProcess.checkpointed(folder, 2))
          .isEqualTo(TrainingProcess.checkpointed(real, 2));
      assertThat(names(folder)).isEqualTo(names(real)).hasSize(3);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows", "macOS"})
  void anOutputReplacesOnlyAnEarlierOne(String system) throws IOException {
    try (FileSystem files = open(system)) {
      Path out = files.getPath("Out.csv");
      Draft.writeOutput(out, "rows", file -> Files.writeString(file, "old"));
      Draft.writeOutput(out, "rows", file -> Files.writeString(file, "new"));
      assertThat(Files.readString(out)).isEqualTo("new");
      assertThatThrownBy(() -> Draft.requireReplaceable(out, "rows", files.getPath("out.CSV")))
          .hasMessageContaining("would delete the input");

      Files.writeString(out, "edited");
      assertThatThrownBy(() -> Draft.requireReplaceable(out, "rows"))
          .hasMessageContaining("has changed since");
    }
  }

  private static FileSystem open(String system) {
    Configuration.Builder settings =
        system.equals("windows")
            ? Configuration.windows().toBuilder().setAttributeViews("basic", "dos", "acl", "user")
            : Configuration.osX().toBuilder().setAttributeViews("basic", "posix", "unix", "user");
    return Jimfs.newFileSystem(settings.build());
  }

  private static List<String> names(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }
}
