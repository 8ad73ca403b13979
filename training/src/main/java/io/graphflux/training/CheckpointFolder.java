package io.graphflux.training;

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
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A folder with the two newest checkpoints of one run, locked against other runs until its opener
 * closes it. A checkpoint gets its name only once it is whole and on the disk.
 */
record CheckpointFolder(
    Path folder, Map<String, String> settings, Map<String, String> fingerprints, FileChannel lock)
    implements AutoCloseable {
  private static final String PREFIX = "checkpoint-";
  private static final String SUFFIX = ".gfx";
  private static final int KEPT = 2;
  static final String REMEDY = "resume with the same data and settings, or choose another folder";

  /** Creates the folder if need be. */
  static CheckpointFolder open(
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
      return new CheckpointFolder(folder, Ordered.copy(settings), Ordered.copy(fingerprints), lock);
    } catch (IOException e) {
      throw Io.cannotWrite(folder, e);
    }
  }

  /** The checkpoints in {@code folder}, oldest first. */
  static List<Path> files(Path folder) {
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
  static Optional<Checkpoint> newest(Path folder) {
    List<Path> files = files(folder);
    String remedy =
        files.size() > 1
            ? "delete it to go on from " + files.get(files.size() - 2)
            : "restore it, or delete it to start again";
    try {
      return files.isEmpty()
          ? Optional.empty()
          : Optional.of(Checkpoint.open(files.getLast(), remedy));
    } catch (IOException e) {
      if (e instanceof NoSuchFileException && !files(folder).equals(files)) {
        return newest(folder); // A running trainer has moved on.
      }
      throw Io.cannotRead(files.getLast(), e);
    }
  }

  /** Refuses a checkpoint of another run. What only one side records is not compared. */
  void requireSameRun(Checkpoint saved) {
    saved.requireSettings(settings, REMEDY);
    saved.requireFingerprints(fingerprints, REMEDY);
  }

  /** Adds a checkpoint, whole or not at all, and returns its file. */
  Path save(Map<String, Tensor> state, Description model) {
    List<Path> older = files(folder);
    long number =
        older.isEmpty()
            ? 1
            : Long.parseLong(older.getLast().getFileName().toString().replaceAll("\\D", "")) + 1;
    Path target = folder.resolve(String.format(Locale.ROOT, "%s%010d%s", PREFIX, number, SUFFIX));
    Map<String, String> index = new LinkedHashMap<>(settings);
    fingerprints.forEach(
        (name, value) -> index.put(Checkpoint.FINGERPRINT + name, Checkpoint.brief(value)));
    index.putAll(model.settings());
    Map<String, Tensor> tensors = new LinkedHashMap<>(state);
    tensors.putAll(model.tensors());
    try {
      Draft.write(
          target,
          draft -> {
            Checkpoint.write(draft, index, tensors);
            if (!older.isEmpty()) {
              Permissions.copy(older.getLast(), draft);
            }
          });
      for (Path old : older.subList(0, Math.max(0, older.size() + 1 - KEPT))) {
        Files.delete(old);
      }
      return target;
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

  private static boolean acquire(FileChannel lock) throws IOException {
    try {
      return lock.tryLock() != null;
    } catch (OverlappingFileLockException _) {
      return false;
    }
  }
}
