package io.graphflux.cache;

/**
 * Evicts the least recently read row. The slots form a doubly linked ring, from oldest to newest,
 * through one extra slot, the end.
 */
final class Lru implements Eviction {
  private final int[] older;
  private final int[] newer;
  private final int end;

  Lru(int capacity) {
    end = capacity;
    older = new int[capacity + 1];
    newer = new int[capacity + 1];
    older[end] = end;
    newer[end] = end;
  }

  @Override
  public void hit(int slot) {
    remove(slot);
    filled(slot);
  }

  @Override
  public int evictFor(long id) {
    int oldest = newer[end];
    remove(oldest);
    return oldest;
  }

  @Override
  public void filled(int slot) {
    older[slot] = older[end];
    newer[slot] = end;
    newer[older[end]] = slot;
    older[end] = slot;
  }

  private void remove(int slot) {
    newer[older[slot]] = newer[slot];
    older[newer[slot]] = older[slot];
  }
}
