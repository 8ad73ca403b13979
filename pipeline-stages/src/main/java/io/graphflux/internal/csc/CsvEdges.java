package io.graphflux.internal.csc;

import io.graphflux.errors.Checks;
import io.graphflux.files.Cells;
import io.graphflux.files.Io;
import io.graphflux.files.LineLimit;
import io.graphflux.files.NpyStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Copies the edges of a text file, with two ids on a line, to an array that is quick to scan. */
final class CsvEdges extends Cells {
  private static final int LONGEST_LINE = 1024;
  private static final int MOST_DIGITS = 18;
  private static final String SEPARATORS = ",;\t \u00A0";

  /** A comment needs its space, or a spreadsheet's #N/A would silently drop an edge. */
  private static final String COMMENT = "#,[^\\r\\n]*";

  private static final String HEADER = "(?i)(src|source|from),(dst|destination|target|to),";

  private final EdgeFile edges;
  private final NpyStream out;
  private final long[] ids = new long[2];

  /** The row's cells that are no ids, each followed by a comma. */
  private final StringBuilder words = new StringBuilder();

  private int found;
  private long total;

  private CsvEdges(EdgeFile edges, NpyStream out) {
    this.edges = edges;
    this.out = out;
  }

  /** The same edges in a new file. An {@link IOException} is that file's. */
  static EdgeFile copy(EdgeFile edges, Path array) throws IOException {
    try (NpyStream file = NpyStream.ofPairs(array)) {
      new CsvEdges(edges, file).copy();
    }
    return new EdgeFile(
        edges.type(), edges.path(), array, edges.sourceCount(), edges.destinationCount());
  }

  private void copy() throws IOException {
    try (Reader text = open()) {
      read(text, ",", SEPARATORS, true);
    } catch (StrayQuote e) {
      throw refuse(e.line);
    } catch (LineLimit.Exceeded _) {
      throw Checks.refuse(
          "%s: line %d is longer than %d characters; write one edge a line, such as 0,1",
          edges.path(), Math.max(1, line()), LONGEST_LINE);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (IOException e) {
      throw Io.cannotRead(edges.path(), e);
    }
    out.finishPairs();
  }

  @Override
  protected void cell(char[] text, int from, int length, boolean quoted) {
    int end = from + length;
    end -= length > 2 && text[end - 2] == '.' && text[end - 1] == '0' ? 2 : 0;
    int start = from + (end - from > 1 && (text[from] == '+' || text[from] == '-') ? 1 : 0);
    boolean digits = end - start <= MOST_DIGITS;
    long id = 0;
    for (int i = start; i < end; i++) {
      digits &= text[i] >= '0' && text[i] <= '9';
      id = 10 * id + text[i] - '0';
    }
    if (!digits) {
      words.append(found == 0 ? "" : ",").append(text, from, length).append(',');
    } else if (length > 0) {
      ids[found++ & 1] = text[from] == '-' ? -id : id;
    }
  }

  @Override
  protected void comment(char[] text, int from, int length) {
    words.append('#').append(text, from, length).append(',');
  }

  @Override
  protected void endRow() throws IOException {
    if (found == 2 && words.isEmpty()) {
      add(ids[0], ids[1]);
    } else if (found > 0 || !words.isEmpty()) {
      String text = words.toString();
      if (!text.matches(COMMENT) && !(total == 0 && found == 0 && text.matches(HEADER))) {
        throw refuse(line());
      }
      words.setLength(0);
    }
    found = 0;
  }

  private void add(long source, long destination) {
    if (!edges.holds(source, destination)) {
      throw edges.outOfRange("row " + total + " (line " + line() + ")", source, destination);
    }
    total++;
    try {
      out.next().putInt((int) source).putInt((int) destination);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private IllegalArgumentException refuse(long line) throws IOException {
    try (BufferedReader text = open()) {
      return Checks.refuse(
          "%s: line %d is \"%s\"; write only a source id and a destination id on each line, such as 0,1, in UTF-8",
          edges.path(), line, Io.excerpt(text.lines().skip(line - 1).findFirst().orElse("")));
    }
  }

  private BufferedReader open() throws IOException {
    return LineLimit.lines(
        new InputStreamReader(Files.newInputStream(edges.path()), StandardCharsets.UTF_8),
        LONGEST_LINE);
  }
}
