package io.graphflux.spark;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The files of one task attempt, which get their names only when whole. Any attempt writes the same
 * bytes under a name, so it does not matter whose rename wins.
 */
final class NewFiles implements AutoCloseable {
  private record Pending(String name, String partial, OutputStream stream, Sink sink) {}

  private final List<Pending> pending = new ArrayList<>();
  private final Folder folder;

  NewFiles(Folder folder) {
    this.folder = folder;
  }

  /** Deletes what killed attempts left. The driver calls it, once no task writes there any more. */
  static void removeAbandoned(Folder folder) {
    folder.names().stream()
        .filter(name -> name.matches("_[-0-9a-f]{36}\\.part"))
        .forEach(folder::delete);
  }

  /** Writes a single file. */
  static void write(Folder folder, String name, Sink.Body body) {
    try (NewFiles files = new NewFiles(folder)) {
      body.write(files.create(name));
      files.commit();
    } catch (IOException e) {
      throw folder.failure(e);
    }
  }

  Sink create(String name) {
    String partial = "_" + UUID.randomUUID() + ".part";
    OutputStream stream = folder.io(files -> files.create(folder.path(partial)));
    pending.add(new Pending(name, partial, stream, new Sink(stream)));
    return pending.getLast().sink();
  }

  void commit() throws IOException {
    for (Pending file : pending) {
      file.sink().drained().close();
      if (!folder.io(
          files ->
              files.rename(folder.path(file.partial()), folder.path(file.name()))
                  || files.exists(folder.path(file.name())))) {
        throw new IOException("cannot rename " + file.partial() + " to " + file.name());
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (Pending file : pending) {
      try {
        file.stream().close();
      } finally {
        folder.delete(file.partial());
      }
    }
  }
}
