package io.graphflux.internal.files;

import io.graphflux.internal.Hash;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.zip.CRC32C;

/**
 * Reads a large range of a file straight into its final memory. Most of the time goes to faulting
 * in fresh pages, which several threads do side by side.
 */
public final class BulkRead {
  /** Small enough to be checksummed while it is still in the processor's cache. */
  private static final int BLOCK = 256 << 10;

  private static final long BYTES_PER_THREAD = 32 << 20;
  private static final int MOST_THREADS = 8;
  private static final Executor NEW_THREAD =
      work -> Thread.ofPlatform().daemon().name("graphflux-load").start(work);

  private BulkRead() {}

  public static void read(FileChannel file, long position, MemorySegment into) throws IOException {
    long _ = inParts(file, position, into, false);
  }

  /** Reads, and returns the same checksum as {@link #checksum} would. */
  public static long readWithChecksum(FileChannel file, long position, MemorySegment into)
      throws IOException {
    return inParts(file, position, into, true);
  }

  /** The sum, over blocks of 256 KiB, of a hash of each block's offset and CRC-32C. */
  public static long checksum(FileChannel file, long position, long bytes) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(Math.min(BLOCK, bytes));
      long sum = 0;
      for (long at = 0; at < bytes; at += BLOCK) {
        MemorySegment block = buffer.asSlice(0, Math.min(BLOCK, bytes - at));
        Positioned.read(file, position + at, block);
        sum += checksum(at, block);
      }
      return sum;
    }
  }

  private static long checksum(long offset, MemorySegment block) {
    CRC32C crc = new CRC32C();
    crc.update(block.asByteBuffer());
    return Hash.of(offset, crc.getValue());
  }

  private static long inParts(FileChannel file, long position, MemorySegment into, boolean check)
      throws IOException {
    int cores = Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors());
    int threads = Math.clamp(into.byteSize() / BYTES_PER_THREAD, 1, cores);
    long share = Math.ceilDiv(into.byteSize(), (long) threads * BLOCK) * BLOCK;
    CompletableFuture<Long> total = CompletableFuture.completedFuture(0L);
    for (int part = threads - 1; part >= 0; part--) {
      long from = part * share;
      long to = Math.min(into.byteSize(), from + share);
      Supplier<Long> work = () -> readPart(file, position, into, from, to, check);
      Executor executor = part == 0 ? Runnable::run : NEW_THREAD;
      total = total.thenCombine(CompletableFuture.supplyAsync(work, executor), Long::sum);
    }
    try {
      return total.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof UncheckedIOException failure) {
        throw failure.getCause();
      }
      throw e;
    }
  }

  private static long readPart(
      FileChannel file, long position, MemorySegment into, long from, long to, boolean check) {
    long sum = 0;
    try {
      for (long at = from; at < to; at += BLOCK) {
        MemorySegment block = into.asSlice(at, Math.min(BLOCK, to - at));
        Positioned.read(file, position + at, block);
        sum += check ? checksum(at, block) : 0;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return sum;
  }
}
