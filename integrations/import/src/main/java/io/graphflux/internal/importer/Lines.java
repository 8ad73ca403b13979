package io.graphflux.internal.importer;

import io.graphflux.internal.Checks;
import io.graphflux.internal.files.Io;
import io.graphflux.internal.files.LineLimit;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.text.Normalizer;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * Reads text, and copies it as DuckDB's strict reader wants it: plain UTF-8, with one kind of line
 * end and one delimiter. Lines that are no rows become empty, so that line numbers stay right.
 */
final class Lines {
  private static final int BUFFER = 1 << 16;
  private static final int FIRST_ACCENT = 0x300;
  private static final int SAMPLE_LINES = 2000;
  private static final int SAMPLE_CHARACTERS = 1 << 21;

  /** DuckDB's own limit is as many bytes. */
  private static final int LONGEST_LINE = 2_000_000;

  private Lines() {}

  /** Enough of the first lines to tell how the file is laid out. */
  static List<String> sample(Path file, Charset encoding) {
    char[] start = new char[SAMPLE_CHARACTERS];
    int length = 0;
    try (BufferedReader in = open(file, encoding)) {
      for (int count;
          length < start.length && (count = in.read(start, length, start.length - length)) > 0; ) {
        length += count;
      }
    } catch (IOException e) {
      throw unreadable(file, encoding, e);
    }
    String text = new String(start, 0, length);
    if (text.indexOf('\0') >= 0) {
      throw unreadable(file, encoding, new CharacterCodingException());
    }
    List<String> lines = text.lines().limit(SAMPLE_LINES).toList();
    return length < start.length ? lines : lines.subList(0, lines.size() - 1);
  }

  static boolean isComment(String line) {
    return !line.isEmpty()
        && (line.charAt(0) == '#' || line.charAt(0) == '%')
        && (line.length() == 1 || " #%".indexOf(line.charAt(1)) >= 0);
  }

  /**
   * What a copy found.
   *
   * @param oddLine the first line that needs its quotes or has another number of cells, or else 0
   */
  record Copy(long comments, long oddLine) {}

  /** Copies the rows, with accents composed: an id is the same however a system stores them. */
  static Copy copy(Path file, Charset encoding, Dialect dialect, Path into) {
    char delimiter = dialect.delimiter();
    long comments = 0;
    long oddLine = 0;
    Pattern needlessQuotes =
        Pattern.compile(
            "(?<![^%1$s])\"([^\"%1$s]*+)\"(?![^%1$s])"
                .formatted("\\x{" + Integer.toHexString(delimiter) + "}"));
    String blanks = " \t" + delimiter;
    try (BufferedReader in = open(file, encoding);
        Writer out = Files.newBufferedWriter(into, StandardOpenOption.CREATE_NEW)) {
      long number = 0;
      for (String line; (line = in.readLine()) != null; ) {
        if (number++ >= dialect.skipped() && !consistsOf(line, blanks)) {
          if (isComment(line) && line.indexOf('"') < 0) {
            comments++;
          } else {
            String row = delimiter == ' ' ? singleSpaced(line) : line;
            // After an odd line this one may be the inside of a quoted cell, and stays as it is.
            if (oddLine == 0 && !isPlain(row, delimiter, dialect.width())) {
              String bare = dialect.isWide() ? needlessQuotes.matcher(row).replaceAll("$1") : row;
              if (isPlain(bare, delimiter, dialect.width())) {
                row = bare;
              } else {
                oddLine = number;
              }
            }
            out.write(composed(row));
          }
        }
        out.write('\n');
      }
    } catch (IOException e) {
      throw unreadable(file, encoding, e);
    }
    return new Copy(comments, oddLine);
  }

  static String composed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= FIRST_ACCENT) {
        return Normalizer.normalize(text, Normalizer.Form.NFC);
      }
    }
    return text;
  }

  private static boolean isPlain(String row, char delimiter, int width) {
    int cells = 1;
    for (int i = 0; i < row.length(); i++) {
      cells += row.charAt(i) == delimiter ? 1 : 0;
    }
    return cells == width && row.indexOf('"') < 0 && row.indexOf(TextTables.ABSENT) < 0;
  }

  private static boolean consistsOf(String line, String characters) {
    for (int i = 0; i < line.length(); i++) {
      if (characters.indexOf(line.charAt(i)) < 0) {
        return false;
      }
    }
    return true;
  }

  static String singleSpaced(String line) {
    String spaced = line.strip().replace('\t', ' ');
    while (spaced.contains("  ")) {
      spaced = spaced.replace("  ", " ");
    }
    return spaced;
  }

  private static BufferedReader open(Path file, Charset encoding) throws IOException {
    boolean gzip = Sources.startsWith(file, "\u001f\u008b");
    InputStream bytes = Files.newInputStream(file);
    try {
      BufferedReader in =
          new BufferedReader(
              new LineLimit(
                  new InputStreamReader(
                      gzip ? new GZIPInputStream(bytes, BUFFER) : bytes, encoding.newDecoder()),
                  LONGEST_LINE),
              BUFFER);
      in.mark(1);
      if (in.read() != '\uFEFF') {
        in.reset();
      }
      return in;
    } catch (IOException e) {
      bytes.close();
      throw e;
    }
  }

  private static RuntimeException unreadable(Path file, Charset encoding, IOException e) {
    return switch (e) {
      case CharacterCodingException _ ->
          Checks.refuse(
              "%s is not %s text; save it as UTF-8, or name its encoding, as in --encoding windows-1252 or --encoding utf-16",
              file, encoding);
      case LineLimit.Exceeded _ ->
          Checks.refuse("%s has %s; save rows this wide as .npy", file, e.getMessage());
      case EOFException _ -> Io.cannotRead(file, new ZipException("it is cut short"));
      default -> Io.cannotRead(file, e);
    };
  }
}
