package io.graphflux.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.graphflux.internal.cuda.work.Fact;
import io.graphflux.internal.cuda.work.Gpu;
import io.graphflux.internal.cuda.work.Lane;
import io.graphflux.internal.cuda.work.LeaseFence;
import io.graphflux.internal.cuda.work.Span;
import io.graphflux.internal.cuda.work.Work;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;

/**
 * Copies to, from and within the GPU. The driver is given only pinned host memory: other memory is
 * staged through checked segments, so its owner can close it at any time.
 */
record Copies(Gpu gpu) {
  private static final long CHUNK_BYTES = 8 << 20;
  private static final long SMALL_BYTES = 128 << 10;
  private static final int CHUNKS_IN_FLIGHT = 4;

  void copy(DenseTensor from, DenseTensor to) {
    if (from.bytes() == 0) {
      return;
    }
    if (to.device().onHost()) {
      if (LeaseFence.recall(from).orElse(null) instanceof Fact.Contents known) {
        to.segment().copyFrom(known.of(from));
      } else {
        download(from, to);
      }
      gpu.engine().reportFault();
    } else if (!from.device().onHost() && !to.device().canRead(from.device())) {
      try (TensorLease between = new TensorLease()) {
        to.copyFrom(between.onHost(from));
      }
    } else if (!from.device().onHost()) {
      copyOnDevice(from, to);
    } else if (gpu.device().canRead(from.device())) {
      try (Work work = gpu.begin(gpu.lanes().upload(), "copy")) {
        Span _ = work.read(from);
        work.stream().upload(from.address(), work.write(to).address(), to.bytes());
      }
    } else if (to.bytes() <= SMALL_BYTES) {
      uploadSmall(from.segment(), to);
    } else {
      uploadStaged(from.segment(), to, gpu.lanes().upload());
    }
  }

  private void copyOnDevice(DenseTensor from, DenseTensor to) {
    try (Work work = gpu.beginFor(to, "copy")) {
      Span source = work.read(from);
      Span target = work.write(to);
      if (Math.abs(source.address() - target.address()) < source.bytes()) {
        Span apart = work.scratch(source.bytes(), 1);
        work.copy(source, apart);
        source = apart;
      }
      work.copy(source, target);
    }
  }

  /** Seeds and their times do not queue behind rows, and stages read them back with no wait. */
  private void uploadSmall(MemorySegment from, DenseTensor to) {
    MemorySegment kept = MemorySegment.ofArray(from.toArray(JAVA_BYTE));
    uploadStaged(kept, to, gpu.lanes().sampling());
    if (Ids.canHold(to)) {
      LeaseFence.note(to, new Fact.Contents(to.address(), kept));
    }
  }

  private void uploadStaged(MemorySegment from, DenseTensor to, Lane usual) {
    Lane lane = gpu.lanes().orModel(usual, to);
    for (long at = 0; at < to.bytes(); at += CHUNK_BYTES) {
      long bytes = Math.min(CHUNK_BYTES, to.bytes() - at);
      try (Work work = gpu.begin(lane, "copy")) {
        MemorySegment staging = work.staging(bytes).copyFrom(from.asSlice(at, bytes));
        work.stream().upload(staging.address(), work.write(to).address() + at, bytes);
        if ((at / CHUNK_BYTES + 1) % CHUNKS_IN_FLIGHT == 0) {
          work.await();
        }
      }
    }
  }

  private void download(DenseTensor from, DenseTensor to) {
    // The host waits rather than the stream, where a wait would hold up other threads' copies.
    LeaseFence.awaitAccess(from, false);
    MemorySegment target = to.segment();
    try (Work work = gpu.begin(gpu.lanes().download(), "copy")) {
      long source = work.read(from).address();
      if (gpu.device().canRead(to.device())) {
        Span _ = work.write(to);
        work.stream().download(source, to.address(), to.bytes());
        work.await();
      } else {
        MemorySegment staging = work.staging(Math.min(CHUNK_BYTES, to.bytes()));
        for (long at = 0; at < to.bytes(); at += CHUNK_BYTES) {
          long bytes = Math.min(CHUNK_BYTES, to.bytes() - at);
          work.stream().download(source + at, staging.address(), bytes);
          work.await();
          MemorySegment.copy(staging, 0, target, at, bytes);
        }
      }
    }
  }
}
