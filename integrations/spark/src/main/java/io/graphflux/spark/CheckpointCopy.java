package io.graphflux.spark;

import io.graphflux.files.Draft;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A task's own folder of checkpoints, to and from which those on a shared file system are copied.
 */
final class CheckpointCopy implements AutoCloseable {
  private static final int KEPT = 2;

  private final Folder shared;
  private final Draft draft;

  CheckpointCopy(Folder shared) throws IOException {
    this.shared = shared;
    draft = Draft.in(LocalCopy.scratch());
  }

  /** The name of the newest shared checkpoint, or "" if there is none. */
  static String newest(Folder shared) {
    List<String> names = names(shared);
    return names.isEmpty() ? "" : names.getLast();
  }

  /** The local folder, with the checkpoint {@code name} in it unless that is "". */
  Path download(String name) throws IOException {
    if (!name.isEmpty()) {
      try (InputStream in = shared.open(name)) {
        Files.copy(in, draft.scratch().resolve(name));
      }
    }
    return draft.scratch();
  }

  @Override
  public void close() {
    draft.close();
  }

  /** Shares a checkpoint of the local folder. */
  void upload(Path file) {
    NewFiles.write(shared, file.getFileName().toString(), out -> Files.copy(file, out.drained()));
    names(shared).reversed().stream().skip(KEPT).forEach(shared::delete);
  }

  private static List<String> names(Folder shared) {
    return shared.names().stream()
        .filter(name -> name.matches("checkpoint-\\d{10}\\.gfx"))
        .toList();
  }
}
