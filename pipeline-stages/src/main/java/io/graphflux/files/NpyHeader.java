package io.graphflux.files;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * The header of a NumPy file, versions 1.0 to 3.0.
 *
 * @param fortran whether the first axis varies fastest
 * @param dataOffset where the elements start
 */
record NpyHeader(NpyType element, List<Long> shape, boolean fortran, long dataOffset) {
  /** NumPy's own default limit. */
  private static final int MOST_BYTES = 10_000;

  private static final String MAGIC = "\u0093NUMPY";
  private static final int ALIGNMENT = 64;
  private static final Pattern DESCR = entry("descr", "['\"]([^'\"]*)['\"]");
  private static final Pattern ORDER = entry("fortran_order", "(True|False)");
  private static final Pattern SHAPE = entry("shape", "\\(([^)]*)\\)");
  private static final Pattern LENGTH = Pattern.compile("\\s*(\\d{1,18})L?\\s*");

  static NpyHeader read(Path path) throws IOException {
    byte[] start;
    try (InputStream in = Files.newInputStream(path)) {
      start = in.readNBytes(12 + MOST_BYTES);
    }
    String text = new String(start, StandardCharsets.ISO_8859_1);
    if (!text.startsWith(MAGIC) || start.length < 12) {
      String kind =
          text.startsWith("PK") ? "a zip archive, such as .npz or .pt" : "cut or not a .npy file";
      throw Checks.refuse("%s is %s; write one array with numpy.save", path, kind);
    }
    int version = start[6];
    if (version < 1 || version > 3) {
      throw Checks.refuse("%s has .npy version %d; save it as version 1, 2 or 3", path, version);
    }
    ByteBuffer fields = ByteBuffer.wrap(start).order(ByteOrder.LITTLE_ENDIAN);
    long length = version == 1 ? fields.getChar(8) : Integer.toUnsignedLong(fields.getInt(8));
    if (length > MOST_BYTES) {
      throw Checks.refuse(
          "%s has a header of %d bytes, and the limit is %d; save a plain array of numbers",
          path, length, MOST_BYTES);
    }
    int from = version == 1 ? 10 : 12;
    int end = from + (int) length;
    if (end > start.length) {
      throw Checks.refuse(
          "%s is cut: it has %d bytes but its header needs %d; restore the file",
          path, start.length, end);
    }
    String dictionary = text.substring(from, end);
    return new NpyHeader(
        NpyType.parse(path, field(path, dictionary, DESCR)),
        shape(path, dictionary),
        field(path, dictionary, ORDER).equals("True"),
        end);
  }

  /** A version 1.0 header for an array in C order. */
  static byte[] encode(DataType type, long... shape) {
    String lengths =
        LongStream.of(shape).mapToObj(Long::toString).collect(Collectors.joining(", "));
    String dictionary =
        "{'descr': '%s', 'fortran_order': False, 'shape': (%s), }"
            .formatted(NpyType.descrOf(type), shape.length == 1 ? lengths + "," : lengths);
    String padded =
        dictionary + " ".repeat(Math.floorMod(-11 - dictionary.length(), ALIGNMENT)) + "\n";
    String version = "\1\0" + (char) (padded.length() & 0xFF) + (char) (padded.length() >> 8);
    return (MAGIC + version + padded).getBytes(StandardCharsets.ISO_8859_1);
  }

  private static List<Long> shape(Path path, String dictionary) {
    String tuple = field(path, dictionary, SHAPE).strip();
    if (tuple.isEmpty()) {
      throw Checks.refuse(
          "%s holds a scalar, which has no rows; save an array with one row per item", path);
    }
    List<Long> shape = new ArrayList<>();
    for (String part : tuple.replaceFirst(",$", "").split(",", -1)) {
      Matcher length = LENGTH.matcher(part);
      if (!length.matches()) {
        throw unreadable(path, dictionary);
      }
      shape.add(Long.parseLong(length.group(1)));
    }
    return List.copyOf(shape);
  }

  private static String field(Path path, String dictionary, Pattern pattern) {
    Matcher matcher = pattern.matcher(dictionary);
    if (!matcher.find()) {
      throw unreadable(path, dictionary);
    }
    return matcher.group(1);
  }

  private static IllegalArgumentException unreadable(Path path, String dictionary) {
    return Checks.refuse(
        "%s has the header %s, which is damaged or describes a structured array; save a plain array of numbers",
        path, Io.excerpt(dictionary.strip()));
  }

  private static Pattern entry(String key, String value) {
    return Pattern.compile("['\"]" + key + "['\"]\\s*:\\s*" + value);
  }
}
