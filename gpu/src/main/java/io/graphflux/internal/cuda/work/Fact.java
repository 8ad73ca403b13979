package io.graphflux.internal.cuda.work;

import io.graphflux.internal.memory.DenseTensor;
import java.lang.foreign.MemorySegment;

/** What the host knows of memory on the GPU, and so need not wait for. */
public sealed interface Fact {
  /** A copy of the bytes from {@code address} on. */
  record Contents(long address, MemorySegment bytes) implements Fact {
    public MemorySegment of(DenseTensor part) {
      return bytes.asSlice(part.address() - address, part.bytes());
    }
  }

  /** It holds int32 ids from 0 up to {@code bound}. */
  record IdsBelow(int bound) implements Fact {}
}
