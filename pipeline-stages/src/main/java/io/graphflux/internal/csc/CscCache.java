package io.graphflux.internal.csc;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.graphflux.files.Draft;
import io.graphflux.files.Io;
import io.graphflux.internal.Hash;
import io.graphflux.internal.files.Permissions;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/**
 * Finds or builds the cache file of an edge file. File names are hashes, so nothing that a data set
 * says decides where anything is written.
 *
 * @param folders where to look, in order; a new file goes to the first that can be written
 * @param budget the bytes that building may use
 */
public record CscCache(List<Path> folders, long budget) {
  /** The cache's folder inside a data set. */
  public static final String FOLDER = ".graphflux";

  private static final int SAMPLED_BYTES = 64 << 10;

  /** File locks are held by the whole process, so its threads take turns first. */
  private static final ReentrantLock BUILDING = new ReentrantLock();

  /** The data set's own cache folder, then its place under {@code userCache}. */
  public static List<Path> defaultFolders(Path dataset, Path userCache) {
    return List.of(dataset.resolve(FOLDER), folderUnder(userCache.resolve("graphflux"), dataset));
  }

  /** A folder of its own for a data set, among those of others. */
  public static Path folderUnder(Path parent, Path dataset) {
    return parent.resolve(hex(dataset.toAbsolutePath().normalize().toString()));
  }

  /** The edges in CSC form, valid until {@code lease} closes. Edge ids are always mapped. */
  public Adjacency open(EdgeFile edges, boolean mapped, TensorLease lease) {
    long source = fingerprint(edges);
    String name = "csc-v" + CscFile.VERSION + "-" + hex(edges.type()) + ".bin";
    Function<Path, Optional<Adjacency>> read =
        file -> CscFile.read(file, edges, source, mapped, lease);
    for (Path folder : folders) {
      Optional<Adjacency> cached = read.apply(folder.resolve(name));
      if (cached.isPresent()) {
        keepPrivate(folder.resolve(name), edges);
        return cached.get();
      }
    }
    BUILDING.lock();
    try {
      return build(name, edges, source, read);
    } finally {
      BUILDING.unlock();
    }
  }

  private Adjacency build(
      String name, EdgeFile edges, long source, Function<Path, Optional<Adjacency>> read) {
    IOException failure = new IOException("it is read-only");
    for (Path folder : folders) {
      Path file = folder.resolve(name);
      try (FileChannel lock = openLock(folder);
          FileLock _ = lock.lock()) {
        // Another process may have built it while this one waited.
        Optional<Adjacency> built = read.apply(file);
        if (built.isEmpty()) {
          replace(file, edges, source);
          built = read.apply(file);
        }
        return built.orElseThrow(() -> new IOException("what was written does not read back"));
      } catch (IOException e) {
        failure = e;
      }
    }
    throw Io.cannotWrite(folders.getLast(), failure);
  }

  private void replace(Path file, EdgeFile edges, long source) throws IOException {
    try (Draft draft = Draft.in(requireNonNull(file.getParent()))) {
      Path whole = draft.result().resolve(file.getFileName());
      // Text is parsed once, although the edges are read twice.
      EdgeFile array =
          edges.array() == null ? CsvEdges.copy(edges, draft.scratch().resolve("edges")) : edges;
      CscFile.write(whole, array, source, budget);
      if (fingerprint(edges) != source) {
        throw CscWriter.changed(edges);
      }
      limit(whole, edges);
      Draft.rename(whole, file);
    }
  }

  private static void limit(Path file, EdgeFile edges) throws IOException {
    Permissions.limit(file, edges.path());
    Permissions.limit(file, requireNonNull(edges.path().toAbsolutePath().getParent()));
  }

  /** The data set may have become private since its cache was made. */
  private static void keepPrivate(Path file, EdgeFile edges) {
    try {
      if (!Files.isSymbolicLink(file)) {
        limit(file, edges);
      }
    } catch (IOException _) {
      // The cache is another user's, or on a read-only disk.
    }
  }

  /** Deletes the cache files in a data set's own folder. */
  public static void clear(Path dataset) throws IOException {
    if (Files.isDirectory(dataset.resolve(FOLDER), NOFOLLOW_LINKS)) {
      try (DirectoryStream<Path> files =
          Files.newDirectoryStream(dataset.resolve(FOLDER), "csc-v*.bin")) {
        files.forEach(Io::tryToDelete);
      }
    }
  }

  private static FileChannel openLock(Path folder) throws IOException {
    Path parent = requireNonNull(folder.toAbsolutePath().getParent());
    if (Files.isSymbolicLink(folder) || isWriteProtected(parent)) {
      throw new IOException("it is a link, or in a read-only folder");
    }
    Path lock = Files.createDirectories(folder).resolve("lock");
    if (Files.exists(lock, NOFOLLOW_LINKS) && !Files.isRegularFile(lock, NOFOLLOW_LINKS)) {
      throw new IOException(lock + " is not a regular file");
    }
    return FileChannel.open(
        lock, StandardOpenOption.CREATE, StandardOpenOption.WRITE, NOFOLLOW_LINKS);
  }

  /** The superuser can write anywhere, but a folder with no write bit is meant to stay as it is. */
  private static boolean isWriteProtected(Path folder) throws IOException {
    return isUnix(folder)
        && Files.exists(folder)
        && ((int) Files.getAttribute(folder, "unix:mode") & 0b010_010_010) == 0;
  }

  /**
   * Changes whenever the file or its reading does. The change time catches copies that keep the
   * modification time, and the first bytes catch rewrites within one tick of the clock.
   */
  private static long fingerprint(EdgeFile edges) {
    Path path = edges.path();
    BasicFileAttributes attributes = Io.regularFile(path);
    try (java.io.InputStream in = Files.newInputStream(path)) {
      List<Object> facts =
          List.of(
              edges.array() == null,
              edges.sourceCount(),
              edges.destinationCount(),
              attributes.size(),
              attributes.lastModifiedTime(),
              isUnix(path) ? Files.getAttribute(path, "unix:ctime") : "",
              new String(in.readNBytes(SAMPLED_BYTES), StandardCharsets.ISO_8859_1));
      return Hash.of(0, facts.toString());
    } catch (IOException e) {
      throw Io.cannotRead(path, e);
    }
  }

  private static boolean isUnix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("unix");
  }

  private static String hex(String text) {
    return HexFormat.of().toHexDigits(Hash.of(0, text));
  }
}
