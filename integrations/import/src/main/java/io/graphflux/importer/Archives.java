package io.graphflux.importer;

import static java.util.Objects.requireNonNull;

import io.graphflux.files.Io;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/**
 * Unpacks zip archives: plain files only, inside their folder, at their stated size and checksum.
 */
final class Archives {
  private Archives() {}

  /** After a failure, the caller discards the folder. */
  static void unpack(Path archive, Path folder) throws IOException {
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        Path target = inside(folder, entry.getName());
        if (!entry.isDirectory()) {
          Files.createDirectories(requireNonNull(target.getParent()));
          copy(zip, entry, target);
        }
      }
    }
  }

  private static Path inside(Path folder, String name) throws ZipException {
    try {
      Path target = folder.resolve(name).normalize();
      if (target.startsWith(folder)) {
        return target;
      }
    } catch (InvalidPathException _) {
      // Refused below, like any other name that is no place in the folder.
    }
    throw new ZipException(
        "the entry \"" + Io.excerpt(name) + "\" would be written outside its folder");
  }

  /** Writes one entry to a new file. */
  static void copy(ZipFile zip, ZipEntry entry, Path target) throws IOException {
    String name = '"' + Io.excerpt(entry.getName()) + '"';
    Io.requireRoom(target, (double) entry.getSize(), name + " of " + zip.getName());
    CRC32 sum = new CRC32();
    long left = entry.getSize();
    byte[] buffer = new byte[1 << 16];
    try (InputStream in = new CheckedInputStream(zip.getInputStream(entry), sum);
        OutputStream out = Files.newOutputStream(target, StandardOpenOption.CREATE_NEW)) {
      for (int count; (count = in.read(buffer)) >= 0 && (left -= count) >= 0; ) {
        out.write(buffer, 0, count);
      }
    }
    if (left != 0 || sum.getValue() != entry.getCrc()) {
      throw new ZipException("the entry " + name + " is damaged");
    }
  }
}
