package io.graphflux.internal.memory;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** Leases that have not given their memory back yet. It keeps none of them reachable. */
public final class Ledger {
  /** Every lease of the process. */
  public static final Ledger ALL = new Ledger();

  /** How many leases with pooled memory were closed for being unreachable, and the last one. */
  public record Dropped(long count, String last) {}

  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Set<Holdings> open = ConcurrentHashMap.newKeySet();

  /** Answers for closing {@code lease}, so that dropping it is no leak. */
  public void adopt(TensorLease lease) {
    lease.holdings.adopted = true;
    add(lease.holdings);
  }

  void add(Holdings holdings) {
    open.add(holdings);
    holdings.add(() -> open.remove(holdings));
  }

  /** The lease whose arena {@code memory} belongs to, if there is one. */
  Optional<Holdings> owning(MemorySegment memory) {
    return open.stream().filter(own -> own.arena.scope().equals(memory.scope())).findAny();
  }

  public static Dropped dropped() {
    return Objects.requireNonNull(Holdings.DROPPED.get());
  }

  public void closeAll() {
    for (Holdings holdings : open) {
      try {
        holdings.close();
      } catch (IllegalStateException _) {
        // A native call or a channel is using it, so it is left to its cleaner.
      }
    }
  }

  /** What each lease with pooled memory is called, by a number that tells the order of opening. */
  public SortedMap<Long, String> names() {
    SortedMap<Long, String> names = new TreeMap<>();
    open.stream()
        .filter(own -> own.slabBytes() > 0)
        .forEach(own -> names.put(own.serial, own.name));
    return names;
  }

  /**
   * Collects garbage, and closes the leases that it was. Nothing else would soon: a lease is small
   * on the heap, however much it holds.
   *
   * @param await whether to wait for those that a cleaner, a GPU or a channel is still busy with
   * @return whether there were any
   */
  boolean reclaim(boolean await) {
    System.gc();
    List<Holdings> dropped = open.stream().filter(Holdings::isUnreachable).toList();
    dropped.forEach(Holdings::closeDropped);
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (await && dropped.stream().anyMatch(open::contains)) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      LockSupport.parkNanos(100_000);
    }
    return !dropped.isEmpty();
  }
}
