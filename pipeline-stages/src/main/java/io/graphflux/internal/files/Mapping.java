package io.graphflux.internal.files;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.CpuBackend;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * A table that is mapped from a file, and that notices when the file is cut short.
 *
 * <p>Only whole pages past the cut fault; the rest of the last one reads as zeros. So each use of
 * the table first reads its last byte that is not zero. A cut before that byte clears it or makes
 * it fault, and a cut after it changes no value. That takes one load, and no system call.
 */
public record Mapping(Path path, MemorySegment memory, long sentinel, byte value) {
  /** No page is larger, so after this many zeros the last byte faults when any value is lost. */
  private static final int LARGEST_PAGE = 1 << 16;

  /** A read-only view of the table at {@code offset}, valid until {@code lease} closes. */
  public static Tensor of(
      Path path,
      FileChannel file,
      long offset,
      DataType type,
      long rows,
      int columns,
      TensorLease lease)
      throws IOException {
    long bytes = rows * columns * type.bytes();
    MemorySegment memory = file.map(FileChannel.MapMode.READ_ONLY, offset, bytes, lease.arena());
    DenseTensor table = new DenseTensor(CpuBackend.INSTANCE, memory, type, rows, columns, lease);
    if (bytes == 0) {
      return table;
    }
    byte[] tail = new byte[(int) Math.min(bytes, LARGEST_PAGE)];
    Positioned.read(file, offset + bytes - tail.length, MemorySegment.ofArray(tail));
    int last = tail.length - 1;
    while (last >= 0 && tail[last] == 0) {
      last--;
    }
    last = last < 0 ? tail.length - 1 : last;
    return table.checkedBy(
        new Mapping(path, memory, bytes - tail.length + last, tail[last])::check);
  }

  private void check() {
    try {
      if (memory.get(JAVA_BYTE, sentinel) == value) {
        return;
      }
    } catch (InternalError _) {
      // The page is gone.
    }
    throw new UncheckedIOException(
        path + " cannot be read: it was cut short or changed while open; restore the file",
        new EOFException());
  }
}
