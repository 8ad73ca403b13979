package io.graphflux.internal.valkey;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.files.Io;
import java.net.URLDecoder;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/**
 * The list of features under a name, as lines of text.
 *
 * @param generation the number of the load that wrote the rows, which is part of their keys
 */
record Manifest(long generation, List<Table> tables) {
  private static final String NAME = "graphflux-features";
  private static final int VERSION = 1;
  private static final String FORMAT = NAME + " " + VERSION + " " + ByteOrder.nativeOrder();

  /** The most bytes in a row. */
  private static final long MOST_ROW_BYTES = 16 << 20;

  record Table(FeatureKey key, DataType type, long rows, int columns) {
    Table {
      if (rows < 0 || columns < 0 || (long) columns * type.bytes() > MOST_ROW_BYTES) {
        throw Checks.refuse(
            "Valkey: %s is %d x %d %s; keep a row within %d bytes",
            key, rows, columns, type, MOST_ROW_BYTES);
      }
    }

    int rowBytes() {
      return columns * type.bytes();
    }
  }

  byte[] encode() {
    StringBuilder text = new StringBuilder(FORMAT + "\n" + generation + "\n");
    for (Table table : tables) {
      FeatureKey key = table.key();
      String name =
          key.domain().name() + " " + Keys.escape(key.type()) + " " + Keys.escape(key.name());
      text.append(
          name + " " + table.type().name() + " " + table.rows() + " " + table.columns() + "\n");
    }
    return Keys.bytes(text.toString());
  }

  static Manifest decode(String origin, byte[] stored) {
    List<String> lines = new String(stored, StandardCharsets.US_ASCII).lines().toList();
    List<String> format = List.of((lines.isEmpty() ? "" : lines.getFirst()).split(" ", -1));
    if (format.size() > 1 && format.get(0).equals(NAME) && !format.get(1).equals("" + VERSION)) {
      throw Io.otherVersion(origin, format.get(1), VERSION);
    }
    if (!String.join(" ", format).equals(FORMAT)) {
      throw Checks.refuse(
          "%s has the format \"%s\", not \"%s\"; load it again",
          origin, Io.excerpt(String.join(" ", format)), FORMAT);
    }
    try {
      return new Manifest(
          Long.parseLong(lines.get(1)), lines.stream().skip(2).map(Manifest::table).toList());
    } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
      throw Checks.refuse("%s has a damaged list of features; load it again", origin);
    }
  }

  private static Table table(String line) {
    List<String> words =
        Stream.of(line.split(" ", -1))
            .map(word -> URLDecoder.decode(word, StandardCharsets.UTF_8))
            .toList();
    FeatureKey key =
        new FeatureKey(FeatureKey.Domain.valueOf(words.get(0)), words.get(1), words.get(2));
    return new Table(
        key,
        DataType.valueOf(words.get(3)),
        Long.parseLong(words.get(4)),
        Integer.parseInt(words.get(5)));
  }
}
