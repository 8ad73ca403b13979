package io.graphflux.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.graphflux.errors.Checks;
import io.graphflux.internal.files.Marks;
import io.graphflux.internal.files.Permissions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * The one way to write files: in a private, hidden folder beside their place, from which they are
 * renamed once they are whole and on the disk. The folder goes when the draft is closed or the JVM
 * stops. Its lock ends with its process, which is how the next draft knows that of a killed run.
 */
public final class Draft implements AutoCloseable {
  private static final String PREFIX = ".graphflux-draft-";

  /** Closing any channel to a file ends this process's lock on it, so these are never opened. */
  private static final Set<String> OWN = ConcurrentHashMap.newKeySet();

  /** Creates and fills a file. */
  @FunctionalInterface
  public interface Body {
    void write(Path file) throws IOException;
  }

  private final Path root;
  private final FileChannel lock;
  private final Thread onExit = new Thread(this::discard, "graphflux-draft-cleanup");

  private Draft(Path root, FileChannel lock) {
    this.root = root;
    this.lock = lock;
  }

  /** Writes a file whole or not at all, through any link, and keeps who may read it. */
  public static void write(Path file, Body body) throws IOException {
    Path target = resolved(file);
    try (Draft draft = in(folderOf(target))) {
      Path whole = draft.result().resolve(target.getFileName());
      body.write(whole);
      Permissions.copy(target, whole);
      rename(whole, target);
    }
  }

  /** Writes a file that the user named, marked so that another of its kind may replace it. */
  public static void writeOutput(Path file, String kind, Body body) {
    Body marked =
        whole -> {
          body.write(whole);
          requireReplaceable(file, kind);
          Marks.put(whole, kind, resolved(file));
        };
    try {
      write(file, marked);
    } catch (IOException e) {
      throw Io.cannotWrite(file, e);
    }
  }

  /** Refuses a file named for output, unless it is new, empty, or an unchanged earlier output. */
  public static void requireReplaceable(Path file, String kind, Path... inputs) {
    try {
      Path target = resolved(file);
      boolean exists = Files.exists(target);
      if (exists ? !Files.isRegularFile(target) : !Files.isDirectory(folderOf(target))) {
        throw Checks.refuse("%s cannot be written; name a file in a folder that exists", file);
      }
      if (!Files.isWritable(folderOf(target)) || (exists && !Files.isWritable(target))) {
        throw Checks.refuse("%s or its folder is read-only; choose another place", file);
      }
      requireNoInput(file, List.of(inputs));
      if (exists && Files.size(target) > 0 && !Marks.isOwn(target, kind)) {
        throw Checks.refuse(
            "%s exists, and is no earlier output of this kind, or has changed since; choose another name, or delete it first",
            file);
      }
    } catch (IOException e) {
      throw Io.cannotWrite(file, e);
    }
  }

  /** Refuses to replace a file that is read, under whatever name. */
  public static void requireNoInput(Path file, Collection<Path> inputs) throws IOException {
    for (Path input : inputs) {
      if (Files.exists(file) && Files.exists(input) && Files.isSameFile(file, input)) {
        throw Checks.refuse(
            "replacing %s would delete the input %s; choose another place", file, input);
      }
    }
  }

  /** The absolute path at which a file is or would be, past any link to it. */
  public static Path resolved(Path file) throws IOException {
    if (Files.exists(file)) {
      return file.toRealPath();
    }
    boolean dangling = Files.isSymbolicLink(file);
    return (dangling ? file.resolveSibling(Files.readSymbolicLink(file)) : file).toAbsolutePath();
  }

  /** Starts a draft for files of {@code folder}. The caller closes it. */
  public static Draft in(Path folder) throws IOException {
    removeAbandoned(folder);
    String name = PREFIX + UUID.randomUUID();
    OWN.add(name);
    Path root = Permissions.createPrivateFolder(folder.resolve(name));
    try {
      Draft draft = new Draft(root, FileChannel.open(root.resolve("lock"), CREATE, WRITE));
      try {
        draft.lock.lock();
      } catch (IOException _) {
        // This file system has no locks, so nobody can take the draft for abandoned either.
      }
      draft.prepare();
      return draft;
    } catch (NoSuchFileException _) {
      // Another process removed it in the instant before it was locked.
      return in(folder);
    }
  }

  private void prepare() throws IOException {
    try {
      Files.createDirectory(result());
      Files.createDirectory(scratch());
      Runtime.getRuntime().addShutdownHook(onExit);
    } catch (IllegalStateException _) {
      // The JVM is stopping, and one of its hooks is writing.
    } catch (IOException e) {
      discard();
      throw e;
    }
  }

  /** Clears up after runs that were killed while they wrote in {@code folder}. */
  public static void removeAbandoned(Path folder) {
    try (DirectoryStream<Path> drafts = Files.newDirectoryStream(folder, PREFIX + "*")) {
      for (Path root : drafts) {
        if (!OWN.contains(root.getFileName().toString().replace("~", ""))
            && Files.isDirectory(root, NOFOLLOW_LINKS)) {
          removeIfUnlocked(root);
        }
      }
    } catch (IOException _) {
      // A folder that cannot be listed may still be written to.
    }
  }

  private static synchronized void removeIfUnlocked(Path root) {
    try (FileChannel lock = FileChannel.open(root.resolve("lock"), CREATE, WRITE, NOFOLLOW_LINKS)) {
      if (lock.tryLock() != null) {
        new Draft(root, lock).discard();
      }
    } catch (IOException _) {
      // It is another user's, or gone already.
    }
  }

  /** The folder for the files that will be renamed. */
  public Path result() {
    return root.resolve("result");
  }

  /** A folder for files that are only needed meanwhile. */
  public Path scratch() {
    return root.resolve("scratch");
  }

  /** Gives a whole file or folder its name, durably. A link of that name is itself replaced. */
  public static void rename(Path whole, Path target) throws IOException {
    force(whole);
    Files.move(whole, target, ATOMIC_MOVE);
    force(folderOf(target));
  }

  /** Renames the folder {@link #result} itself, unless the JVM has begun to discard it. */
  public synchronized void publishAs(Path target) throws IOException {
    rename(result(), target);
  }

  /**
   * Moves the {@code added} files, whose names are free, into the folder; then replaces {@code
   * index}, which lists them. Whoever removes the draft deletes either them or the {@code replaced}
   * files, so that a run that is killed at any point leaves one whole set.
   */
  public synchronized void publish(List<String> added, String index, List<String> replaced)
      throws IOException {
    Files.write(root.resolve("added"), added);
    Files.write(root.resolve("replaced"), replaced);
    for (String name : added) {
      Files.move(result().resolve(name), root.resolveSibling(name));
    }
    force(folderOf(root));
    rename(result().resolve(index), root.resolveSibling(index));
  }

  private static Path folderOf(Path file) {
    return requireNonNull(file.toAbsolutePath().getParent());
  }

  private static void force(Path path) throws IOException {
    // Windows flushes only what is open for writing, and says nothing otherwise.
    boolean writable = Files.isRegularFile(path) && Files.isWritable(path);
    try (FileChannel file = FileChannel.open(path, writable ? WRITE : StandardOpenOption.READ)) {
      file.force(true);
    } catch (IOException e) {
      // Windows and some network file systems neither open nor flush a folder.
      if (!Files.isDirectory(path)) {
        throw e;
      }
    }
  }

  private synchronized void discard() {
    try {
      try (lock) {
        finishPublishing();
      }
      // Renamed first, so that a writer that still runs can add no file and publish nothing.
      // Windows renames no folder with an open file in it, so the lock has been closed.
      Path doomed = Files.move(root, root.resolveSibling(root.getFileName() + "~"));
      try (Stream<Path> paths = Files.walk(doomed)) {
        paths.sorted(Comparator.reverseOrder()).forEach(Io::tryToDelete);
      }
    } catch (IOException | UncheckedIOException _) {
      // It is gone already, or the next draft removes it.
    }
  }

  /** Deletes the files that {@link #publish} replaced, or those that it added in vain. */
  private void finishPublishing() throws IOException {
    Path unwanted = root.resolve(Io.isEmptyFolder(result()) ? "replaced" : "added");
    for (String name : Files.exists(unwanted) ? Files.readAllLines(unwanted) : List.<String>of()) {
      if (name.matches("[\\w.-]+") && !Files.exists(result().resolve(name))) {
        Files.deleteIfExists(root.resolveSibling(name));
      }
    }
    Files.deleteIfExists(root.resolve("added"));
    Files.deleteIfExists(root.resolve("replaced"));
  }

  @Override
  public void close() {
    discard();
    OWN.remove(root.getFileName().toString());
    try {
      Runtime.getRuntime().removeShutdownHook(onExit);
    } catch (IllegalStateException _) {
      // The JVM is stopping, and runs the hook.
    }
  }
}
