package io.graphflux.partition;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.graphflux.files.LineLimit;
import java.io.BufferedReader;
import java.io.BufferedWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text form of a partition: one part number per line. */
final class PartitionFile {

  private static final String HEADER = "# graphflux partition, version ";
  private static final int VERSION = 1;
  private static final int LONGEST_NUMBER = 40;
  private static final int LONGEST_LINE = 1 << 16;

  /** A spreadsheet may quote the one column, and end it with a separator. */
  private static final Pattern CELL = Pattern.compile("(\"?)([^\",;]+)\\1[,;]?");

  private PartitionFile() {}

  static int[] read(Path file, int nodes) {
    int[] parts = new int[nodes];
    long count = 0;
    try (BufferedReader reader = LineLimit.lines(Files.newBufferedReader(file), LONGEST_LINE)) {
      long number = 0;
      for (String line = reader.readLine(); line != null; line = reader.readLine()) {
        number++;
        String text = line.replace("\uFEFF", "").strip();
        if (text.startsWith(HEADER) && !text.matches("(?s)" + HEADER + VERSION + "(\\D.*)?")) {
          throw Io.otherVersion(file, text.substring(HEADER.length()), VERSION);
        }
        if (!text.isEmpty() && !isComment(text)) {
          int part = parse(text);
          if (part < 0 || part >= nodes) {
            throw Checks.refuse(
                "%s, line %d: \"%s\" is not a part in %s; give one whole number per line, in node order, and start any other line with #",
                file, number, Io.excerpt(text), Checks.range(nodes));
          }
          if (count++ < nodes) {
            parts[(int) count - 1] = part;
          }
        }
      }
    } catch (LineLimit.Exceeded e) {
      throw Checks.refuse("%s has %s; give one part number per line", file, e.getMessage());
    } catch (CharacterCodingException e) {
      throw Checks.refuse(
          "%s is not UTF-8 text; save it as UTF-8, with one part number per line", file);
    } catch (IOException e) {
      throw Io.cannotRead(file, e);
    }
    if (count != nodes) {
      throw Checks.refuse(
          "%s gives the parts of %d nodes but the graph has %d; give one line per node",
          file, count, nodes);
    }
    return parts;
  }

  static void write(Path file, int[] parts) throws IOException {
    try (BufferedWriter writer = Files.newBufferedWriter(file)) {
      writer.write(HEADER + VERSION + "\n");
      for (int part : parts) {
        writer.write(part + "\n");
      }
    }
  }

  /** A spreadsheet's error value, such as #N/A, stands for a node and must not be skipped. */
  private static boolean isComment(String text) {
    return (text.startsWith("#") || text.startsWith("%")) && !text.matches("#[A-Z/0]+[!?]?");
  }

  /** The number, or -1. NumPy's savetxt writes whole numbers as 3.000000000000000000e+00. */
  private static int parse(String text) {
    if (text.length() > LONGEST_NUMBER) {
      return -1;
    }
    try {
      Matcher cell = CELL.matcher(text);
      return cell.matches() ? new BigDecimal(cell.group(2)).intValueExact() : -1;
    } catch (NumberFormatException | ArithmeticException e) {
      return -1;
    }
  }
}
