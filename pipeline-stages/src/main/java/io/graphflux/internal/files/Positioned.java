package io.graphflux.internal.files;

import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Whole reads and writes at a position in a file. */
public final class Positioned {
  private static final int MOST_AT_ONCE = 1 << 30;

  private Positioned() {}

  /** Fills {@code into} from {@code position} on. */
  public static void read(FileChannel file, long position, MemorySegment into) throws IOException {
    for (long done = 0; done < into.byteSize(); ) {
      int count = file.read(window(into, done), position + done);
      if (count < 0) {
        throw new EOFException("the file ends at byte " + file.size());
      }
      done += count;
    }
  }

  public static void write(FileChannel file, long position, MemorySegment from) throws IOException {
    for (long done = 0; done < from.byteSize(); ) {
      done += file.write(window(from, done), position + done);
    }
  }

  private static ByteBuffer window(MemorySegment memory, long from) {
    return memory.asSlice(from, Math.min(MOST_AT_ONCE, memory.byteSize() - from)).asByteBuffer();
  }
}
