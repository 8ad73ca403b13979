package io.graphflux.internal.visibility;

import io.graphflux.device.Tensor;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The items of one type in one of a task's sets, as its files list them. */
record Listed(int split, String type, Map<String, Tensor> columns, Tensor seeds) {
  IntStream rows() {
    return IntStream.range(0, (int) seeds.rows());
  }

  /** Whether a row is a node, or a link that exists. */
  boolean isPositive(int row) {
    Tensor labels = columns.get("labels");
    return labels == null || seeds.columns() == 1 || labels.getFloat(row, 0) != 0;
  }

  IntStream positives() {
    return rows().filter(this::isPositive);
  }

  /** A node's number, or {@code destination << 32 | source} of a link or of its reverse. */
  long key(int row, boolean reversed) {
    long key = seeds.getLong(row, 0) | (seeds.columns() == 2 ? seeds.getLong(row, 1) << 32 : 0);
    return reversed ? Long.rotateLeft(key, 32) : key;
  }

  LongStream links(boolean reversed) {
    return positives().mapToLong(row -> key(row, reversed));
  }
}
