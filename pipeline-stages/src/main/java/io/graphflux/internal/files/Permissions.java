package io.graphflux.internal.files;

import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Keeps what was private private, on file systems with POSIX permissions. */
public final class Permissions {
  private Permissions() {}

  /** Gives a new file the owner, group and permissions of the one it replaces, if there is one. */
  public static void copy(Path old, Path file) throws IOException {
    if (!isPosix(file) || !Files.exists(old)) {
      return;
    }
    PosixFileAttributes kept = Files.readAttributes(old, PosixFileAttributes.class);
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    try {
      view.setGroup(kept.group());
      view.setOwner(kept.owner());
    } catch (IOException _) {
      // Only the superuser gives files away, and only a member chooses a group.
    }
    Set<PosixFilePermission> allowed = kept.permissions();
    if (!view.readAttributes().group().equals(kept.group())) {
      remove(allowed, "---rwx---");
    }
    set(file, allowed);
  }

  /** Closes a file to those who cannot read the file or folder that it was made from. */
  public static void limit(Path file, Path source) throws IOException {
    if (!isPosix(file)) {
      return;
    }
    PosixFileAttributes own = Files.readAttributes(file, PosixFileAttributes.class);
    Set<PosixFilePermission> allowed = own.permissions();
    // The folders around both guard both.
    Path place = file.toRealPath();
    Path start = source.toRealPath();
    for (Path path = start;
        path != null && (path.equals(start) || !place.startsWith(path));
        path = path.getParent()) {
      PosixFileAttributes gate = Files.readAttributes(path, PosixFileAttributes.class);
      Set<PosixFilePermission> open = gate.permissions();
      boolean others =
          open.contains(gate.isDirectory() ? OTHERS_EXECUTE : PosixFilePermission.OTHERS_READ);
      boolean group =
          open.contains(gate.isDirectory() ? GROUP_EXECUTE : PosixFilePermission.GROUP_READ);
      if (!others) {
        remove(allowed, group && gate.group().equals(own.group()) ? "------rwx" : "---rwxrwx");
      }
    }
    set(file, allowed);
  }

  public static Path createPrivateFolder(Path folder) throws IOException {
    return isPosix(folder)
        ? Files.createDirectory(
            folder,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")))
        : Files.createDirectory(folder);
  }

  private static void remove(Set<PosixFilePermission> from, String permissions) {
    from.removeAll(PosixFilePermissions.fromString(permissions));
  }

  /** A file system that gives all files the same permissions refuses to set even those. */
  private static void set(Path file, Set<PosixFilePermission> permissions) throws IOException {
    if (!Files.getPosixFilePermissions(file).equals(permissions)) {
      Files.setPosixFilePermissions(file, permissions);
    }
  }

  private static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
