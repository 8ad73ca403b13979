package io.graphflux.cache;

import io.graphflux.internal.Hash;
import java.util.Arrays;

/** Which row is in which slot: linear probing over a table that is at most half full. */
final class SlotIndex {
  static final int MOST_SLOTS = 1 << 29;
  static final int NONE = -1;

  private final long[] idOf;
  private final int[] cells;
  private int used;

  SlotIndex(int capacity) {
    idOf = new long[capacity];
    cells = new int[2 * capacity + 1];
    Arrays.fill(cells, NONE);
  }

  int capacity() {
    return idOf.length;
  }

  /** Slots are handed out in order, and none is ever empty again. */
  int used() {
    return used;
  }

  long idOf(int slot) {
    return idOf[slot];
  }

  /** The row's slot, or {@link #NONE}. */
  int find(long id) {
    return cells[cellOf(id)];
  }

  /** Gives the row an unused slot. */
  int add(long id) {
    put(used, id);
    return used++;
  }

  void replace(int slot, long id) {
    int gap = cellOf(idOf[slot]);
    // Entries after the gap move back unless that would put them before their home.
    for (int cell = next(gap); cells[cell] != NONE; cell = next(cell)) {
      if (distance(home(idOf[cells[cell]]), cell) >= distance(gap, cell)) {
        cells[gap] = cells[cell];
        gap = cell;
      }
    }
    cells[gap] = NONE;
    put(slot, id);
  }

  private void put(int slot, long id) {
    idOf[slot] = id;
    cells[cellOf(id)] = slot;
  }

  private int cellOf(long id) {
    int cell = home(id);
    while (cells[cell] != NONE && idOf[cells[cell]] != id) {
      cell = next(cell);
    }
    return cell;
  }

  private int home(long id) {
    return (int) Hash.below(id * 0x9E3779B97F4A7C15L, cells.length);
  }

  private int next(int cell) {
    return cell + 1 == cells.length ? 0 : cell + 1;
  }

  private int distance(int from, int to) {
    return to >= from ? to - from : to - from + cells.length;
  }
}
