package io.graphflux.stages;

import io.graphflux.batch.Batch;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.memory.HostMemory;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/**
 * Finished batches, and the arithmetic of how many more may be started. A batch's size is known
 * only when it is finished, so each one in the making counts as the largest so far. Not
 * thread-safe.
 */
final class PrefetchQueue<B extends Batch> {
  /** By default, the batches may take this part of the host's limit. */
  private static final int SHARE = 4;

  private final Prefetch settings;
  private final Queue<B> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private long largest;
  private long maxBytes;
  private int inTheMaking;

  PrefetchQueue(Prefetch settings) {
    this.settings = settings;
  }

  /** How many batches to request now. They count as in the making until they are added. */
  int reserve() {
    long affordable =
        largest == 0
            ? (settings.maxBytes == 0 ? settings.workers : 1)
            : (maxBytes - waitingBytes) / largest;
    // One batch is always allowed, however large, or the pipeline would stall.
    long allowed =
        Math.min(
            settings.batches - waiting.size(), Math.max(affordable, waiting.isEmpty() ? 1 : 0));
    long room = Math.max(0, allowed - inTheMaking);
    inTheMaking += (int) room;
    return (int) room;
  }

  void add(B batch) {
    inTheMaking--;
    waitingBytes += bytes(batch);
    if (bytes(batch) > largest) {
      largest = bytes(batch);
      long wanted = (long) ((double) largest * settings.batches * SHARE);
      maxBytes = settings.maxBytes == 0 ? HostMemory.limitFor(wanted) / SHARE : settings.maxBytes;
    }
    waiting.add(batch);
  }

  boolean isEmpty() {
    return waiting.isEmpty();
  }

  B remove() {
    B batch = waiting.remove();
    waitingBytes -= bytes(batch);
    return batch;
  }

  List<B> clear() {
    List<B> all = List.copyOf(waiting);
    waiting.clear();
    return all;
  }

  /** What the batch takes from its pools, which is more than its tensors need. */
  private static long bytes(Batch batch) {
    return BaseBatch.of(batch).lease().slabBytes();
  }
}
