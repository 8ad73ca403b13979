package io.graphflux.files;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.RecordType;
import de.siegmar.fastcsv.reader.StringArrayHandler;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Receives delimited text without copying it: each cell, and then the end of its row. */
public abstract class Cells {
  private final Handler handler = new Handler();

  protected Cells() {}

  /**
   * The row that starts on a line has a quote that is not closed, or not at the end of its cell.
   */
  public static final class StrayQuote extends IOException {
    private static final long serialVersionUID = 1;
    public final long line;

    private StrayQuote(long line) {
      this.line = line;
    }
  }

  /**
   * A reader of rows of any length, empty ones included. Trimming also selects the one of FastCSV's
   * parsers that loses no row after a quoted carriage return.
   */
  private static CsvReader.CsvReaderBuilder separatedBy(String delimiter) {
    return CsvReader.builder()
        .fieldSeparator(delimiter)
        .allowExtraFields(true)
        .allowMissingFields(true)
        .trimWhitespacesAroundQuotes(true)
        .skipEmptyLines(false);
  }

  /** The cells of one line; none if its quotes do not match. */
  public static Optional<List<String>> split(String line, String delimiter) {
    StringArrayHandler cells = StringArrayHandler.builder().maxFields(line.length() + 1).build();
    try {
      return Optional.of(List.of(separatedBy(delimiter).ofSingleCsvRecord(cells, line)));
    } catch (CsvParseException _) {
      return Optional.empty();
    }
  }

  /** Takes a cell, whose characters are valid during the call. It must not throw. */
  protected abstract void cell(char[] text, int from, int length, boolean quoted);

  /** Takes what follows the {@code #} that starts a line, if {@code comments} are read. */
  protected void comment(char[] text, int from, int length) {}

  /** The line on which the present row starts. */
  protected final long line() {
    return handler.line();
  }

  /** Takes the row whose cells have just been given. */
  protected abstract void endRow() throws IOException;

  /** Reads all rows, with each character in {@code alike} taken for the first of them. */
  public final void read(Reader text, String delimiter, String alike, boolean comments)
      throws IOException {
    CommentStrategy strategy = comments ? CommentStrategy.READ : CommentStrategy.NONE;
    Iterator<RecordType> rows =
        separatedBy(delimiter)
            .commentStrategy(strategy)
            .build(handler, new Source(text, alike))
            .iterator();
    long unclosed = 0;
    while (hasNext(rows)) {
      unclosed = rows.next() == RecordType.EMPTY ? 0 : line();
      endRow();
    }
    if (unclosed > 0) {
      throw new StrayQuote(unclosed);
    }
  }

  private boolean hasNext(Iterator<RecordType> rows) throws IOException {
    try {
      return rows.hasNext();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (CsvParseException e) {
      if (e.getCause() instanceof CsvParseException) {
        throw new StrayQuote(line());
      }
      throw e;
    }
  }

  private final class Handler extends AbstractBaseCsvCallbackHandler<RecordType> {
    @Override
    protected void handleField(int index, char[] text, int from, int length, boolean quoted) {
      cell(text, from, length, quoted);
    }

    @Override
    protected void handleComment(char[] text, int from, int length) {
      comment(text, from, length);
    }

    @Override
    protected RecordType buildRecord() {
      return getRecordType();
    }

    long line() {
      return getStartingLineNumber();
    }
  }

  /** Ends with an empty row, which only a quote that is never closed can swallow. */
  private static final class Source extends FilterReader {
    private final Reader end = new StringReader("\n\n");
    private final String alike;

    Source(Reader text, String alike) {
      super(text);
      this.alike = alike;
    }

    @Override
    public int read(char[] into, int offset, int length) throws IOException {
      int count = in.read(into, offset, length);
      // A string's search is vectorised, and most files have none of these.
      String text = count > 0 && alike.length() > 1 ? new String(into, offset, count) : "";
      for (int other = 1; other < alike.length(); other++) {
        char wanted = alike.charAt(other);
        for (int at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + 1)) {
          into[offset + at] = alike.charAt(0);
        }
      }
      return count < 0 ? end.read(into, offset, length) : count;
    }
  }
}
