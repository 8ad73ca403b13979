package io.graphflux.internal.cuda.work;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.internal.memory.RawMemory.Slab;
import java.lang.foreign.MemorySegment;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Words of pinned memory in which kernels report to the host, so that a count needs no copy. */
final class Mailboxes {
  /** A cache line each, so that the host and the GPU never write the same line. */
  private static final int BOX_BYTES = 128;

  private static final int SLAB_BYTES = 64 << 10;

  /**
   * A fault flag, then a count. Both may be read only after the work that writes them has ended.
   */
  record Mailbox(MemorySegment words, long deviceAddress) {
    long faultAddress() {
      return deviceAddress;
    }

    Span countSpan() {
      return new Span(deviceAddress + Long.BYTES, Long.BYTES);
    }

    boolean takeFault() {
      boolean fault = words.getAtIndex(JAVA_LONG, 0) != 0;
      words.setAtIndex(JAVA_LONG, 0, 0);
      return fault;
    }

    long count() {
      return words.getAtIndex(JAVA_LONG, 1);
    }
  }

  private final PinnedMemory memory;
  private final Queue<Slab> slabs = new ConcurrentLinkedQueue<>();
  private final Queue<Mailbox> spare = new ConcurrentLinkedQueue<>();

  Mailboxes(PinnedMemory memory) {
    this.memory = memory;
  }

  Mailbox take() {
    Mailbox box;
    while ((box = spare.poll()) == null) {
      grow();
    }
    return box;
  }

  /** Its fault has been taken. */
  void give(Mailbox box) {
    spare.add(box);
  }

  void close() {
    slabs.forEach(memory::free);
  }

  private void grow() {
    Slab slab = memory.allocate(SLAB_BYTES);
    if (slab == null) {
      throw new IllegalStateException(
          "the system cannot pin another 64 KiB; pin fewer tables, or lower the prefetch depth");
    }
    slabs.add(slab);
    for (long address = slab.address();
        address < slab.address() + SLAB_BYTES;
        address += BOX_BYTES) {
      spare.add(
          new Mailbox(
              MemorySegment.ofAddress(address).reinterpret(BOX_BYTES).fill((byte) 0),
              Pins.deviceAddress(address)));
    }
  }
}
