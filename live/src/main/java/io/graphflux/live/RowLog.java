package io.graphflux.live;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Rows on the heap, numbered as they were added. One thread at a time adds. Others read the rows of
 * published versions without a lock.
 */
final class RowLog {
  private static final int CHUNK_BYTES = 64 << 10;

  /**
   * The rows of one range of numbers: all, or those that are {@code kept}, counted from its start.
   */
  private record Chunk(MemorySegment rows, int @Nullable [] kept) {}

  private final int rowBytes;
  private final int perChunk;
  private volatile @Nullable Chunk[] chunks = new Chunk[1];
  private volatile long size;

  /** Rows that nobody needs, but whose chunk was still being filled. */
  private long[] spare = {};

  RowLog(int rowBytes) {
    this.rowBytes = rowBytes;
    perChunk = Math.max(1, CHUNK_BYTES / Math.max(1, rowBytes));
  }

  long add(MemorySegment row) {
    long number = size;
    int index = Math.toIntExact(number / perChunk);
    if (index == chunks.length) {
      chunks = Arrays.copyOf(chunks, 2 * index);
    }
    if (number % perChunk == 0) {
      chunks[index] = new Chunk(memory(perChunk), null);
    }
    slice(requireNonNull(chunks[index]).rows, (int) (number % perChunk)).copyFrom(row);
    size = number + 1;
    return number;
  }

  boolean isEmpty() {
    return size == 0;
  }

  /** Null if the row has been dropped. */
  @Nullable MemorySegment row(long number) {
    Chunk chunk = chunks[(int) (number / perChunk)];
    if (chunk == null) {
      return null;
    }
    int place = (int) (number % perChunk);
    int at = chunk.kept == null ? place : Arrays.binarySearch(chunk.kept, place);
    return at < 0 ? null : slice(chunk.rows, at);
  }

  /** Prepares a log without some rows. Nobody may add while the result is taken, nor here after. */
  Supplier<RowLog> without(LongStream rows) {
    long[] dropped = LongStream.concat(rows, LongStream.of(spare)).sorted().toArray();
    long full = size / perChunk;
    Map<Integer, @Nullable Chunk> smaller = new HashMap<>();
    int done = 0;
    while (done < dropped.length && dropped[done] / perChunk < full) {
      int index = (int) (dropped[done] / perChunk);
      BitSet gone = new BitSet();
      for (; done < dropped.length && dropped[done] / perChunk == index; done++) {
        gone.set((int) (dropped[done] % perChunk));
      }
      smaller.put(index, without(requireNonNull(chunks[index]), gone));
    }
    RowLog next = new RowLog(rowBytes);
    next.spare = Arrays.copyOfRange(dropped, done, dropped.length);
    return () -> {
      @Nullable Chunk[] all = chunks.clone();
      smaller.forEach((index, chunk) -> all[index] = chunk);
      next.chunks = all;
      next.size = size;
      return next;
    };
  }

  private @Nullable Chunk without(Chunk chunk, BitSet gone) {
    int[] places = chunk.kept == null ? IntStream.range(0, perChunk).toArray() : chunk.kept;
    int[] staying = IntStream.range(0, places.length).filter(at -> !gone.get(places[at])).toArray();
    MemorySegment rows = memory(staying.length);
    for (int i = 0; i < staying.length; i++) {
      slice(rows, i).copyFrom(slice(chunk.rows, staying[i]));
      staying[i] = places[staying[i]];
    }
    return staying.length == 0 ? null : new Chunk(rows, staying);
  }

  private MemorySegment memory(int rows) {
    return MemorySegment.ofArray(new byte[rows * rowBytes]);
  }

  private MemorySegment slice(MemorySegment rows, int at) {
    return rows.asSlice((long) at * rowBytes, rowBytes);
  }
}
