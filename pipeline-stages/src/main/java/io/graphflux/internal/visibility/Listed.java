package io.graphflux.internal.visibility;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.util.Map;
import java.util.stream.IntStream;

/** The items of one type in one of a task's sets, as its files list them. */
record Listed(
    int split, String type, Map<String, Tensor> columns, boolean regression, Tensor seeds) {
  Listed(int split, String type, Map<String, Tensor> columns, boolean regression) {
    this(split, type, columns, regression, Checks.known("column", "seeds", columns));
  }

  IntStream rows() {
    return IntStream.range(0, (int) seeds.rows());
  }

  /** Enough rows, from all over, to tell what holds for nearly all. */
  IntStream sample() {
    return IntStream.of(TrainingChecks.spreadOver(seeds.rows(), 1024));
  }

  /** Whether a row is a node, or a link that exists. */
  boolean isPositive(int row) {
    Tensor labels = columns.get("labels");
    return labels == null || regression || seeds.columns() == 1 || labels.getFloat(row, 0) != 0;
  }

  /** A node's number, or {@code destination << 32 | source} of a link or of its reverse. */
  long key(int row, boolean reversed) {
    long key = seeds.getLong(row, 0) | (seeds.columns() == 2 ? seeds.getLong(row, 1) << 32 : 0);
    return reversed ? Long.rotateLeft(key, 32) : key;
  }
}
