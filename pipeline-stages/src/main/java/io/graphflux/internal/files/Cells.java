package io.graphflux.internal.files;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.RecordType;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Iterator;

/**
 * Receives delimited text as FastCSV splits it: each cell in {@code handleField}, which must not
 * throw, and then the end of its row.
 */
public abstract class Cells extends AbstractBaseCsvCallbackHandler<Cells> {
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
  public static CsvReader.CsvReaderBuilder separatedBy(String delimiter) {
    return CsvReader.builder()
        .fieldSeparator(delimiter)
        .allowExtraFields(true)
        .allowMissingFields(true)
        .trimWhitespacesAroundQuotes(true)
        .skipEmptyLines(false);
  }

  /** Takes the row whose cells have just been given. */
  protected abstract void endRow() throws IOException;

  /** Reads all rows, with each character in {@code alike} taken for the first of them. */
  public final void read(CsvReader.CsvReaderBuilder format, Reader text, String alike)
      throws IOException {
    Iterator<Cells> rows = format.build(this, new Source(text, alike)).iterator();
    long unclosed = 0;
    while (hasNext(rows)) {
      unclosed = rows.next().getRecordType() == RecordType.EMPTY ? 0 : getStartingLineNumber();
      endRow();
    }
    if (unclosed > 0) {
      throw new StrayQuote(unclosed);
    }
  }

  private boolean hasNext(Iterator<Cells> rows) throws IOException {
    try {
      return rows.hasNext();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (CsvParseException e) {
      if (e.getCause() instanceof CsvParseException) {
        throw new StrayQuote(getStartingLineNumber());
      }
      throw e;
    }
  }

  @Override
  protected final Cells buildRecord() {
    return this;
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
