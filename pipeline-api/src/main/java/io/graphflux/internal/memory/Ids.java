package io.graphflux.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.lang.foreign.MemorySegment;

/** The elements of an int32 or int64 host tensor, as longs. */
public record Ids(MemorySegment memory, boolean wide) {
  public Ids(Tensor tensor) {
    this(tensor.segment(), tensor.dataType() == DataType.INT64);
  }

  public static boolean canHold(Tensor tensor) {
    return tensor.dataType() == DataType.INT32 || tensor.dataType() == DataType.INT64;
  }

  public long get(long index) {
    return wide ? memory.getAtIndex(JAVA_LONG, index) : memory.getAtIndex(JAVA_INT, index);
  }

  public void set(long index, long id) {
    if (wide) {
      memory.setAtIndex(JAVA_LONG, index, id);
    } else {
      memory.setAtIndex(JAVA_INT, index, (int) id);
    }
  }

  /** Refuses ids and rows that do not fit each other or a table of that type and width. */
  public static void requireFit(
      String action, DataType type, int columns, Tensor ids, Tensor rows) {
    if (!canHold(ids) || ids.columns() != 1) {
      throw Checks.refuse("%s: the ids are %s; give an int32 or int64 vector", action, ids);
    }
    if (rows.dataType() != type || rows.columns() != columns || rows.rows() != ids.rows()) {
      throw Checks.refuse(
          "%s: the rows are %s; give %s[%d x %d], one row per id",
          action, rows, type, ids.rows(), columns);
    }
  }

  /** Refuses a host vector with an id that is not below {@code rows}. */
  public static void requireInRange(String action, Tensor ids, long rows) {
    BriefAccess.run(() -> requireInRange(action, new Ids(ids), ids.rows(), rows));
  }

  private static void requireInRange(String action, Ids values, long count, long rows) {
    if (values.wide()
        ? allLongsBelow(values.memory(), rows)
        : allIntsBelow(values.memory(), rows)) {
      return;
    }
    for (long i = 0; i < count; i++) {
      long id = values.get(i);
      if (id < 0 || id >= rows) {
        throw Checks.refuse(
            "%s: the id %d is outside the range %s; use ids of rows that exist",
            action, id, Checks.range(rows));
      }
    }
  }

  // One loop per width, because the JIT cannot hoist the bounds checks of both at once.
  private static boolean allIntsBelow(MemorySegment ids, long rows) {
    long signs = 0;
    for (long i = 0, count = ids.byteSize() / Integer.BYTES; i < count; i++) {
      long id = ids.getAtIndex(JAVA_INT, i);
      signs |= id | (rows - 1 - id);
    }
    return signs >= 0;
  }

  private static boolean allLongsBelow(MemorySegment ids, long rows) {
    long signs = 0;
    for (long i = 0, count = ids.byteSize() / Long.BYTES; i < count; i++) {
      long id = ids.getAtIndex(JAVA_LONG, i);
      signs |= id | (rows - 1 - id);
    }
    return signs >= 0;
  }
}
