package io.graphflux.internal.cuda.work;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Fence;
import io.graphflux.internal.memory.TensorLease;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The unfinished work on one lease's memory, by address range. */
public final class LeaseFence implements Fence {
  record Range(long start, long end, boolean write) {
    static Range of(Tensor tensor, boolean write) {
      long start = DenseTensor.of(tensor).address();
      return new Range(start, start + tensor.bytes(), write);
    }

    boolean conflictsWith(Range other) {
      return (write || other.write) && start < other.end && other.start < end;
    }

    boolean covers(Range other) {
      return (write || !other.write) && start <= other.start && other.end <= end;
    }
  }

  private record Access(Range range, Ticket ticket) {}

  private record Note(Range range, Fact fact) {}

  private static final int MAX_NOTES = 32;

  private final List<Access> accesses = new ArrayList<>();
  private final Deque<Note> notes = new ArrayDeque<>();

  /** Work that has addresses in this lease, and no ticket yet. */
  private int users;

  private boolean retired;
  private @Nullable Runnable release;
  private volatile boolean usedByModel;

  public static LeaseFence of(TensorLease lease) {
    return (LeaseFence) lease.fence(LeaseFence::new);
  }

  /** Waits until the host may read {@code tensor}, and with {@code write} also change it. */
  public static void awaitAccess(DenseTensor tensor, boolean write) {
    Range range = Range.of(tensor, write);
    Claim.awaitFree(range);
    of(tensor).conflicts(range).forEach(Ticket::await);
  }

  /** Keeps {@code fact} until something next writes to the tensor. */
  public static void note(Tensor tensor, Fact fact) {
    LeaseFence fence = of(DenseTensor.of(tensor));
    synchronized (fence) {
      fence.notes.addFirst(new Note(Range.of(tensor, false), fact));
      if (fence.notes.size() > MAX_NOTES) {
        fence.notes.removeLast();
      }
    }
  }

  /** What is known of a tensor on the GPU, or of one that it is a part of. */
  public static Optional<Fact> recall(Tensor tensor) {
    LeaseFence fence = of(DenseTensor.of(tensor));
    Range range = Range.of(tensor, false);
    Claim.awaitFree(range);
    synchronized (fence) {
      return fence.notes.stream()
          .filter(note -> note.range.covers(range))
          .map(Note::fact)
          .findFirst();
    }
  }

  static LeaseFence of(DenseTensor tensor) {
    return of(requireNonNull(tensor.lease()));
  }

  public boolean isUsedByModel() {
    return usedByModel;
  }

  /** Keeps the memory until {@link #leave}, and returns the work that must come first. */
  synchronized List<Ticket> enter(Range range, boolean model) {
    if (retired) {
      throw new IllegalStateException(
          "this memory was freed when its batch, data set or lease closed; close it after its last use");
    }
    users++;
    notes.removeIf(note -> note.range.conflictsWith(range));
    usedByModel = usedByModel || model;
    return conflicts(range);
  }

  /** There is no ticket if the context has failed. */
  void leave(Range range, @Nullable Ticket ticket) {
    synchronized (this) {
      users--;
      if (ticket != null) {
        accesses.removeIf(
            old ->
                old.ticket.lane.equals(ticket.lane)
                    && old.ticket.number <= ticket.number
                    && range.covers(old.range));
        accesses.add(new Access(range, ticket));
      }
    }
    releaseIfUnused();
  }

  @Override
  public void retire(Runnable action) {
    synchronized (this) {
      retired = true;
      release = action;
    }
    releaseIfUnused();
  }

  private synchronized List<Ticket> conflicts(Range range) {
    accesses.removeIf(access -> access.ticket.done);
    List<Ticket> tickets = new ArrayList<>();
    for (Access access : accesses) {
      if (access.range.conflictsWith(range)) {
        tickets.add(access.ticket);
      }
    }
    return tickets;
  }

  private void releaseIfUnused() {
    Runnable action;
    List<Ticket> tickets;
    synchronized (this) {
      action = release;
      if (action == null || users > 0) {
        return;
      }
      release = null;
      tickets = accesses.stream().map(Access::ticket).toList();
    }
    Releaser.releaseAfter(tickets, action);
  }
}
