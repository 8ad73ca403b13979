package io.graphflux.files;

import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Locale;
import java.util.Objects;
import java.util.zip.ZipException;

/**
 * Checks, places and failures of files, which are worded as the file, what is wrong and the remedy.
 */
public final class Io {
  private Io() {}

  /** The attributes of a file that must exist, and be no folder, pipe or device. */
  public static BasicFileAttributes regularFile(Path path) {
    try {
      BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
      if (!attributes.isRegularFile()) {
        throw Checks.refuse("%s is not a regular file; give the path of one", path);
      }
      return attributes;
    } catch (IOException e) {
      throw cannotRead(path, e);
    }
  }

  /** Whether this is a folder that can be listed, and has nothing in it. */
  public static boolean isEmptyFolder(Path path) {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
      return !entries.iterator().hasNext();
    } catch (IOException _) {
      return false;
    }
  }

  /** Deletes what does no harm if it stays, as a file that is mapped does on Windows. */
  public static void tryToDelete(Path path) {
    try {
      Files.delete(path);
    } catch (IOException _) {
      // The next writer tries again.
    }
  }

  /** A wrong path or a damaged archive is bad input; all else is the system's failure. */
  public static RuntimeException cannotRead(Path path, IOException cause) {
    String message =
        path + " cannot be read: " + reason(cause) + "; correct the path or restore the file";
    return cause instanceof NoSuchFileException || cause instanceof ZipException
        ? new Refusal(message, cause)
        : new UncheckedIOException(message, cause);
  }

  /** The failure to write a file or folder, to throw. */
  public static UncheckedIOException cannotWrite(Path path, IOException cause) {
    String remedy =
        cause instanceof FileSystemException && !reason(cause).contains("space")
            ? ""
            : "make room or ";
    return new UncheckedIOException(
        path + " cannot be written: " + reason(cause) + "; " + remedy + "choose another folder",
        cause);
  }

  /** Refuses to start on a file that its disk has no room for. */
  public static void requireRoom(Path file, double bytes, String what) throws IOException {
    long free = Files.getFileStore(Objects.requireNonNull(file.getParent())).getUsableSpace();
    if (bytes > free) {
      String message =
          String.format(
              Locale.ROOT,
              "%s takes %,.1f MB but the disk has %,.1f MB free; make room, or choose a folder on another disk",
              what,
              bytes / 1e6,
              free / 1e6);
      throw new UncheckedIOException(message, new IOException(message));
    }
  }

  /** The refusal of a stored format in a version that this release does not read. */
  public static IllegalArgumentException otherVersion(Object what, Object found, int known) {
    return Checks.refuse(
        "%s has version %s, and this release reads version %d; use the GraphFlux that wrote it, or a newer one",
        what, excerpt(found.toString()), known);
  }

  /** {@code $XDG_CACHE_HOME}, or {@code ~/.cache}. */
  public static Path userCache() {
    String configured = System.getenv("XDG_CACHE_HOME");
    return configured == null || configured.isEmpty()
        ? Path.of(System.getProperty("user.home"), ".cache")
        : Path.of(configured);
  }

  /** The start of a user's text, short and printable enough for a message. */
  public static String excerpt(String text) {
    String start = text.length() > 60 ? text.substring(0, 60) + "..." : text;
    return start.replaceAll("\\p{Cc}", "?");
  }

  /** Without the file's name, which may be that of a draft. */
  private static String reason(IOException cause) {
    return switch (cause) {
      case NoSuchFileException _ -> "it does not exist";
      case AccessDeniedException _ -> "permission is denied";
      case FileAlreadyExistsException e -> e.getFile() + " is in the way";
      case FileSystemException e when e.getReason() != null -> e.getReason();
      default -> Objects.requireNonNullElse(cause.getMessage(), cause.toString());
    };
  }
}
