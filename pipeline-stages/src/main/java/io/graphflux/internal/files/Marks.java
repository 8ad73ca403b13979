package io.graphflux.internal.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** Tells a file that was written here, and that nobody has changed since, by its checksum. */
public final class Marks {
  public static final String START = "# graphflux mark 1: ";
  private static final String ATTRIBUTE = "user:graphflux";

  private Marks() {}

  /** The line that stands for these bytes. It closes the stream. */
  public static String of(InputStream bytes) throws IOException {
    try (CheckedInputStream in = new CheckedInputStream(bytes, new CRC32C())) {
      long size = in.transferTo(OutputStream.nullOutputStream());
      return START + size + " " + Long.toHexString(in.getChecksum().getValue()) + "\n";
    }
  }

  /** Marks a file that will become {@code target}: on itself, or else in a file beside that. */
  public static void put(Path whole, String kind, Path target) throws IOException {
    byte[] mark = (kind + of(Files.newInputStream(whole))).getBytes(ISO_8859_1);
    try {
      Files.setAttribute(whole, ATTRIBUTE, mark);
    } catch (IOException | UnsupportedOperationException _) {
      Files.write(beside(target), mark, CREATE, APPEND, NOFOLLOW_LINKS);
    }
  }

  public static boolean isOwn(Path file, String kind) throws IOException {
    byte[] marks;
    try {
      marks = (byte[]) Files.getAttribute(file, ATTRIBUTE);
    } catch (IOException | UnsupportedOperationException | IllegalArgumentException _) {
      marks = Files.isRegularFile(beside(file)) ? Files.readAllBytes(beside(file)) : new byte[0];
    }
    return marks.length > 0
        && new String(marks, ISO_8859_1).contains(kind + of(Files.newInputStream(file)));
  }

  private static Path beside(Path file) {
    return file.resolveSibling("." + file.getFileName() + ".graphflux");
  }
}
