package io.graphflux.cache;

import io.graphflux.internal.memory.Ids;

/** Chooses which row leaves a full shard. One thread at a time calls it. */
interface Eviction {
  /** Keeps the first rows for good. */
  Eviction NEVER = _ -> SlotIndex.NONE;

  /** The next batch, after all those announced before, will read these rows. */
  default void announce(Ids ids, int from, int to) {}

  /** These rows are being read; their hits and misses are reported next. */
  default void served(Ids ids, int from, int to) {}

  default void hit(int slot) {}

  /** Gives up a slot for the row {@code id}, or none if the row is not worth one. */
  int evictFor(long id);

  /** An unused or just evicted slot has a new row. */
  default void filled(int slot) {}
}
