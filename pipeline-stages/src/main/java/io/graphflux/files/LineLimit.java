package io.graphflux.files;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;

/**
 * Fails at an overlong line, which {@code readLine} would collect until the heap is full. It never
 * says that it is {@code ready}, so a buffer hands on the lines before that one first.
 */
public final class LineLimit extends Reader {
  /** A line is longer than the limit. The message says so, for a sentence about the file. */
  public static final class Exceeded extends IOException {
    private static final long serialVersionUID = 1;

    private Exceeded(int most) {
      super("a line of over " + most + " characters");
    }
  }

  private final Reader text;
  private final int most;
  private int openLine;

  private LineLimit(Reader text, int most) {
    this.text = text;
    this.most = most;
  }

  /** The text, past any byte-order mark, in lines of at most {@code most} characters. */
  public static BufferedReader lines(Reader text, int most) throws IOException {
    BufferedReader lines = new BufferedReader(new LineLimit(text, most));
    try {
      lines.mark(1);
      if (lines.read() != '\uFEFF') {
        lines.reset();
      }
      return lines;
    } catch (IOException e) {
      lines.close();
      throw e;
    }
  }

  @Override
  public int read(char[] into, int offset, int length) throws IOException {
    // With no more than this, only the line that is already open can pass the limit.
    int count = text.read(into, offset, Math.min(length, most - openLine + 1));
    int start = count;
    while (start > 0 && into[offset + start - 1] != '\n' && into[offset + start - 1] != '\r') {
      start--;
    }
    openLine = count - start + (start == 0 ? openLine : 0);
    if (openLine > most) {
      throw new Exceeded(most);
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
