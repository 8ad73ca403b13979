package io.graphflux.internal.fit;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.files.Draft;
import io.graphflux.files.Io;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.files.Permissions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A folder with the two newest checkpoints of one run, locked against other runs until its opener
 * closes it. A checkpoint gets its name only once it is whole and on the disk.
 */
public record Checkpoints(
    Path folder, Map<String, String> settings, Map<String, String> fingerprints, FileChannel lock)
    implements CheckpointStore, AutoCloseable {
  private static final String PREFIX = "checkpoint-";
  private static final String SUFFIX = ".gfx";
  private static final int KEPT = 2;
  static final String REMEDY = "resume with the same data and settings, or choose another folder";

  /**
   * Creates the folder if need be.
   *
   * @param settings whatever decides the result; a checkpoint with others is not resumed
   * @param fingerprints the same, for what a checkpoint of an earlier release may not have recorded
   */
  public static Checkpoints open(
      Path folder, Map<String, String> settings, Map<String, String> fingerprints) {
    if (Files.exists(folder) && !Files.isDirectory(folder)) {
      throw Checks.refuse("%s is not a folder; name a folder for the checkpoints", folder);
    }
    try {
      FileChannel lock =
          FileChannel.open(Files.createDirectories(folder).resolve(".lock"), CREATE, WRITE);
      if (!acquire(lock)) {
        lock.close();
        throw Checks.refuse(
            "another run is writing checkpoints to %s; wait for it, or choose another folder",
            folder);
      }
      Draft.removeAbandoned(folder);
      return new Checkpoints(folder, Ordered.copy(settings), Ordered.copy(fingerprints), lock);
    } catch (IOException e) {
      throw Io.cannotWrite(folder, e);
    }
  }

  /** The checkpoints in {@code folder}, oldest first. */
  public static List<Path> in(Path folder) {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(file -> file.getFileName().toString().matches(PREFIX + "\\d{10}\\" + SUFFIX))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw Io.cannotRead(folder, e);
    }
  }

  /**
   * The newest checkpoint, checked, which the caller closes. A damaged one is an error, never
   * passed over in silence.
   */
  public static Optional<CheckpointFile> newest(Path folder) {
    List<Path> files = in(folder);
    String remedy =
        files.size() > 1
            ? "delete it to go on from " + files.get(files.size() - 2)
            : "restore it, or delete it to start again";
    try {
      return files.isEmpty()
          ? Optional.empty()
          : Optional.of(CheckpointFile.open(files.getLast(), remedy));
    } catch (IOException e) {
      if (e instanceof NoSuchFileException && !in(folder).equals(files)) {
        return newest(folder); // A running trainer has moved on.
      }
      throw Io.cannotRead(files.getLast(), e);
    }
  }

  /** The newest checkpoint, which must exist. */
  public static CheckpointFile require(Path folder) {
    return newest(folder)
        .orElseThrow(
            () ->
                Checks.refuse(
                    "there is no checkpoint in %s; name a folder that training saved to", folder));
  }

  @Override
  public boolean restore(Map<String, Tensor> state) {
    try (CheckpointFile file = newest(folder).orElse(null)) {
      if (file != null) {
        requireSameSettings(file);
        file.requireSame(fingerprints, REMEDY);
        file.restore("", state);
      }
      return file != null && file.fingerprint("layers").isPresent();
    }
  }

  @Override
  public void save(Map<String, Tensor> state) {
    List<Path> older = in(folder);
    long number =
        older.isEmpty()
            ? 1
            : Long.parseLong(older.getLast().getFileName().toString().replaceAll("\\D", "")) + 1;
    Path target = folder.resolve(String.format(Locale.ROOT, "%s%010d%s", PREFIX, number, SUFFIX));
    Map<String, String> index = new LinkedHashMap<>(settings);
    fingerprints.forEach(
        (name, value) -> index.put(CheckpointFile.FINGERPRINT + name, CheckpointFile.brief(value)));
    try {
      Draft.write(
          target,
          draft -> {
            CheckpointFile.write(draft, index, state);
            if (!older.isEmpty()) {
              Permissions.copy(older.getLast(), draft);
            }
          });
      for (Path old : older.subList(0, Math.max(0, older.size() + 1 - KEPT))) {
        Files.delete(old);
      }
    } catch (IOException e) {
      String intact = older.isEmpty() ? "" : "; " + older.getLast() + " is intact";
      throw new UncheckedIOException(
          "the checkpoint " + Io.cannotWrite(target, e).getMessage() + intact, e);
    }
  }

  @Override
  public void close() {
    try {
      lock.close();
    } catch (IOException e) {
      throw Io.cannotWrite(folder, e);
    }
  }

  private void requireSameSettings(CheckpointFile file) {
    Map<String, String> saved = file.settings();
    for (String name :
        Stream.concat(settings.keySet().stream(), saved.keySet().stream()).toList()) {
      if (!name.startsWith(CheckpointFile.FINGERPRINT)
          && !Objects.equals(saved.get(name), settings.get(name))) {
        throw Checks.refuse(
            "the checkpoint %s was trained with %s %s, not %s; %s",
            file.path(),
            name,
            saved.getOrDefault(name, "unset"),
            settings.getOrDefault(name, "unset"),
            REMEDY);
      }
    }
  }

  private static boolean acquire(FileChannel lock) throws IOException {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException _) {
      return false;
    }
  }
}
