package io.graphflux.internal.math;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** One thread's arrays, which grow to a bound set by the block sizes and are then reused. */
final class Scratch {
  private static final ThreadLocal<Scratch> LOCAL = ThreadLocal.withInitial(Scratch::new);

  private final float[][] floats = new float[4][0];
  private final List<float[]> sheets = new ArrayList<>();
  private final int[][] ints = new int[2][0];
  private MemorySegment aligned = MemorySegment.NULL;

  static Scratch get() {
    return LOCAL.get();
  }

  /** Array number {@code slot}, with at least {@code length} elements of unspecified value. */
  float[] floats(int slot, int length) {
    if (floats[slot].length < length) {
      floats[slot] = new float[length];
    }
    return floats[slot];
  }

  /** Further arrays of {@link Tiles#SHEET} floats, for work that needs one for each term. */
  float[] sheet(int term) {
    while (sheets.size() <= term) {
      sheets.add(new float[Tiles.SHEET]);
    }
    return sheets.get(term);
  }

  /** Memory outside the heap, where it can be aligned to cache lines. */
  MemorySegment aligned(long bytes) {
    if (aligned.byteSize() < bytes) {
      aligned = Arena.ofAuto().allocate(bytes, 64);
    }
    return aligned;
  }

  int[] ints(int slot, int length) {
    if (ints[slot].length < length) {
      ints[slot] = new int[length];
    }
    return ints[slot];
  }
}
