package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.internal.files.Marks;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DraftTest {
  @TempDir Path folder;

  /** Writes half a file, says so, and waits to be killed. */
  public static final class Victim {
    private Victim() {}

    public static void main(String[] args) throws IOException {
      Draft.write(
          Path.of(args[0]),
          file -> {
            Files.writeString(file, "half");
            System.out.println("writing");
            int _ = System.in.read();
          });
    }
  }

  private static Process halfWay(Path file) throws IOException {
    String java = ProcessHandle.current().info().command().orElseThrow();
    String classes = System.getProperty("java.class.path");
    Process victim =
        new ProcessBuilder(java, "-cp", classes, Victim.class.getName(), file.toString()).start();
    assertThat(victim.inputReader().readLine()).isEqualTo("writing");
    return victim;
  }

  private void write(String name, String text) throws IOException {
    Draft.write(folder.resolve(name), file -> Files.writeString(file, text));
  }

  @Test
  void aFailedWriteLeavesTheOldFileAndNothingElse() throws IOException {
    write("a", "old");
    Draft.Body failing =
        file -> {
          Files.writeString(file, "ne");
          throw new IOException("No space left on device");
        };
    assertThatThrownBy(() -> Draft.write(folder.resolve("a"), failing))
        .hasMessageContaining("space");
    assertThat(folder.resolve("a")).hasContent("old");
    assertThat(folder.toFile().list()).containsExactly("a");
  }

  @Test
  void linksAndPermissionsAreKept() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("a"));
    write("link", "old");
    Files.setPosixFilePermissions(link, PosixFilePermissions.fromString("rw-r-----"));
    write("link", "new");
    assertThat(link).isSymbolicLink();
    assertThat(folder.resolve("a")).hasContent("new");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(link)))
        .isEqualTo("rw-r-----");
  }

  @Test
  void aKilledRunsDraftIsRemovedAndALiveOneIsNot() throws Exception {
    Process victim = halfWay(folder.resolve("a"));
    try (Draft own = Draft.in(folder)) {
      write("b", "");
      assertThat(folder.toFile().list()).hasSize(3);
      victim.destroyForcibly().waitFor();
      // Another process sweeps, which only the lock keeps from this one's draft.
      Process stopped = halfWay(folder.resolve("c"));
      stopped.toHandle().destroy();
      stopped.waitFor();
      assertThat(folder.toFile().list()).hasSize(2);
      assertThat(own.result()).exists();
    } finally {
      victim.destroyForcibly();
    }
    assertThat(folder.toFile().list()).containsExactly("b");
  }

  @Test
  void filesThatArePublishedTogetherArriveTogetherOrNotAtAll() throws IOException {
    for (String name : List.of("index", "old", "taken")) {
      write(name, "old");
    }
    for (String second : List.of("taken", "free")) {
      try (Draft draft = Draft.in(folder)) {
        for (String name : List.of("index", "first", second)) {
          Files.writeString(draft.result().resolve(name), "new");
        }
        draft.publish(List.of("first", second), "index", List.of("old"));
      } catch (IOException _) {
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("index", "old", "taken");
        assertThat(folder.resolve("index")).hasContent("old");
      }
    }
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("index", "first", "free", "taken");
    assertThat(folder.resolve("taken")).hasContent("old");
  }

  @Test
  void onlyANewOrEmptyFileOrAnEarlierOutputMayBeReplaced() throws IOException {
    write("empty", "");
    Draft.writeOutput(folder.resolve("ours"), "ours", file -> Files.writeString(file, "ours 1"));
    write("theirs", "notes");
    for (String name : List.of("new", "empty", "ours")) {
      Draft.requireReplaceable(folder.resolve(name), "ours", folder.resolve("theirs"));
    }
    assertThatThrownBy(() -> Draft.requireReplaceable(folder.resolve("theirs"), "ours"))
        .hasMessageContaining("no earlier output");
    assertThatThrownBy(() -> Draft.requireReplaceable(folder.resolve("ours"), "page"))
        .hasMessageContaining("of this kind");
    Path twin = Files.createSymbolicLink(folder.resolve("twin"), Path.of("ours"));
    assertThatThrownBy(() -> Draft.requireReplaceable(twin, "ours", folder.resolve("ours")))
        .hasMessageContaining("would delete the input");
    assertThatThrownBy(() -> Draft.requireReplaceable(folder, ""))
        .hasMessageContaining("name a file");
  }

  @Test
  void whereFilesHaveNoAttributesTheMarkIsBesideThem() throws IOException {
    try (FileSystem zip =
        FileSystems.newFileSystem(folder.resolve("z.zip"), Map.of("create", true))) {
      Path file = Files.writeString(zip.getPath("/out"), "rows");
      assertThat(Marks.isOwn(file, "ours")).isFalse();
      Marks.put(file, "ours", file);
      assertThat(Marks.isOwn(file, "ours")).isTrue();
      assertThat(Marks.isOwn(Files.writeString(file, "ruws"), "ours")).isFalse();
    }
  }
}
