package io.graphflux.history;

import io.graphflux.errors.Checks;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Zeros on disk, mapped, with no name left behind. */
final class ScratchFile {
  private static final int BLOCK_BYTES = 1 << 20;

  private ScratchFile() {}

  static MemorySegment map(Path directory, long bytes, Arena arena) {
    try {
      long free = Files.getFileStore(directory).getUsableSpace();
      if (bytes > free) {
        throw Checks.refuse(
            "History: %s has %d bytes free but a history needs %d; choose a folder on a larger disk",
            directory, free, bytes);
      }
      Path file = Files.createTempFile(directory, "history", ".tmp");
      try (FileChannel channel =
          FileChannel.open(
              file,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE)) {
        // In a sparse file a full disk would show only later, as a fault in the middle of a push.
        ByteBuffer zeros = ByteBuffer.allocateDirect(BLOCK_BYTES);
        for (long at = 0; at < bytes; ) {
          at += channel.write(zeros.clear().limit((int) Math.min(BLOCK_BYTES, bytes - at)));
        }
        return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
      }
    } catch (IOException e) {
      throw Checks.refuse(
          "History: cannot make a file in %s (%s); choose a folder that you can write to",
          directory, e);
    }
  }
}
