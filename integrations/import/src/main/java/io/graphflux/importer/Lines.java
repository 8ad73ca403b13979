package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.graphflux.files.LineLimit;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Opens text files, plain or gzipped. */
final class Lines {
  private static final int BUFFER = 1 << 16;
  private static final int MOST_COMMENT_LINES = 1_000_000;
  private static final int SAMPLE_LINES = 2000;
  private static final int SAMPLE_CHARACTERS = 1 << 21;

  private static final int LONGEST_LINE = 2_000_000;

  private Lines() {}

  /** Enough of the first lines to tell how the file is laid out, however many are comments. */
  static List<String> sample(Path file, Charset encoding) {
    List<String> lines = new ArrayList<>();
    try (BufferedReader in = open(file, encoding)) {
      int rows = 0;
      int characters = 0;
      for (String line;
          rows < SAMPLE_LINES
              && characters < SAMPLE_CHARACTERS
              && lines.size() < MOST_COMMENT_LINES
              && (line = in.readLine()) != null; ) {
        if (line.indexOf('\0') >= 0) {
          throw new CharacterCodingException();
        }
        boolean remark =
            line.startsWith("%") && !lines.isEmpty() && MatrixMarket.isBanner(lines.getFirst());
        boolean row = !line.isBlank() && !isComment(line) && !remark;
        lines.add(row || lines.isEmpty() ? line : line.isBlank() ? "" : "%");
        rows += row ? 1 : 0;
        characters += row ? line.length() : 0;
      }
    } catch (IOException e) {
      throw unreadable(file, encoding, e);
    }
    return lines;
  }

  /** A spreadsheet may have quoted it, and filled its row up. */
  static boolean isComment(String line) {
    char first = line.isEmpty() ? ' ' : line.charAt(0);
    return first == '"'
        ? line.matches("\"# [^\"]*\"[,;\t]*")
        : (first == '#' || first == '%')
            && (line.length() == 1 || " #%".indexOf(line.charAt(1)) >= 0);
  }

  static String singleSpaced(String line) {
    return line.strip().replaceAll("[ \t]+", " ");
  }

  static BufferedReader open(Path file, Charset encoding) throws IOException {
    return LineLimit.lines(new InputStreamReader(bytes(file), encoding.newDecoder()), LONGEST_LINE);
  }

  /** The first bytes, once unzipped, as ISO 8859-1. */
  static String start(Path file) {
    try (InputStream in = bytes(file)) {
      return new String(in.readNBytes(512), StandardCharsets.ISO_8859_1);
    } catch (IOException e) {
      throw unreadable(file, StandardCharsets.ISO_8859_1, e);
    }
  }

  private static InputStream bytes(Path file) throws IOException {
    long _ = Io.regularFile(file).size();
    InputStream bytes = new BufferedInputStream(Files.newInputStream(file));
    try {
      bytes.mark(2);
      boolean gzip = (bytes.read() | bytes.read() << 8) == GZIPInputStream.GZIP_MAGIC;
      bytes.reset();
      return gzip ? new GZIPInputStream(bytes, BUFFER) : bytes;
    } catch (IOException e) {
      bytes.close();
      throw e;
    }
  }

  static RuntimeException unreadable(Path file, Charset encoding, IOException e) {
    return switch (e) {
      case CharacterCodingException _ -> notText(file, encoding);
      case LineLimit.Exceeded _ ->
          Checks.refuse("%s has %s; save rows this wide as .npy", file, e.getMessage());
      case EOFException _ -> Io.cannotRead(file, new ZipException("it is cut short"));
      default -> Io.cannotRead(file, e);
    };
  }

  private static RuntimeException notText(Path file, Charset encoding) {
    String start = start(file);
    boolean wide = start.matches("(?s)(\\xFF\\xFE|\\xFE\\xFF|\\x00.\\x00|.\\x00.\\x00).*");
    if (!wide && start.contains("\0")) {
      return Checks.refuse("%s has zero bytes, so is no text; save it as CSV or Parquet", file);
    }
    String other = !wide ? "windows-1252" : start.charAt(1) == 0 ? "utf-16le" : "utf-16";
    return Context.ask("%s is not %s text; save it as UTF-8, or name its encoding", file, encoding)
        .or("if Windows saved it", "--encoding", other);
  }
}
