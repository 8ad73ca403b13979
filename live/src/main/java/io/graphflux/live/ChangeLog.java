package io.graphflux.live;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Changes in the order of their versions, each linked to the one before it for the same node. One
 * thread at a time adds. Others read beside it without a lock, and pass over later versions.
 */
final class ChangeLog {
  static final int NONE = -1;

  // A change is its version, its value, its time, its node and key, and the change before it.
  private static final int WORDS = 5;
  static final int BYTES = WORDS * Long.BYTES;
  private static final int PAGE = 1 << 10;
  private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);

  private volatile long[][] pages = new long[1][];

  /** By node, its newest change plus one. */
  private volatile int[] heads = new int[0];

  private final AtomicInteger size = new AtomicInteger();

  void add(int node, long version, int key, long value, long time) {
    int change = size.getPlain();
    if (change / PAGE == pages.length) {
      pages = Arrays.copyOf(pages, 2 * pages.length);
    }
    if (change % PAGE == 0) {
      pages[change / PAGE] = new long[PAGE * WORDS];
    }
    if (node >= heads.length) {
      heads = Arrays.copyOf(heads, (int) Math.min(node + 1L + node / 2, Integer.MAX_VALUE - 8));
    }
    long[] page = pages[change / PAGE];
    int at = change % PAGE * WORDS;
    page[at] = version;
    page[at + 1] = value;
    page[at + 2] = time;
    page[at + 3] = (long) node << 32 | key;
    page[at + 4] = heads[node] - 1L;
    INTS.setRelease(heads, node, change + 1);
    size.setRelease(change + 1);
  }

  /** The node's last change up to {@code version}, or {@link #NONE}. */
  int newest(int node, long version) {
    int[] all = heads;
    int change = node < all.length ? (int) INTS.getAcquire(all, node) - 1 : NONE;
    while (change != NONE && word(change, 0) > version) {
      change = before(change);
    }
    return change;
  }

  /** The number of changes up to {@code version}. */
  int count(long version) {
    int count = size.getAcquire();
    while (count > 0 && word(count - 1, 0) > version) {
      count--;
    }
    return count;
  }

  /** A log of all but the first changes. Nobody may add meanwhile. */
  ChangeLog from(int first) {
    ChangeLog rest = new ChangeLog();
    rest.heads = new int[first < size.get() ? heads.length : 0];
    for (int change = first; change < size.get(); change++) {
      rest.add(node(change), word(change, 0), key(change), value(change), time(change));
    }
    return rest;
  }

  long value(int change) {
    return word(change, 1);
  }

  long time(int change) {
    return word(change, 2);
  }

  int node(int change) {
    return (int) (word(change, 3) >>> 32);
  }

  int key(int change) {
    return (int) word(change, 3);
  }

  int before(int change) {
    return (int) word(change, 4);
  }

  private long word(int change, int word) {
    return pages[change / PAGE][change % PAGE * WORDS + word];
  }
}
