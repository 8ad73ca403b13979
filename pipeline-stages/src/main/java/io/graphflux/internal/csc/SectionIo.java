package io.graphflux.internal.csc;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.internal.files.Positioned;
import io.graphflux.internal.memory.Ids;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;

/** Moves Java arrays to and from the sections of a cache file, through one small native buffer. */
final class SectionIo {
  private static final int STEP = 1 << 15;

  private final FileChannel file;
  private final MemorySegment buffer;
  private final int[] narrow = new int[STEP];

  SectionIo(FileChannel file, Arena arena) {
    this.file = file;
    this.buffer = arena.allocate(JAVA_LONG, STEP);
  }

  /** Writes the first {@code count} values at {@code index}, in the section's own width. */
  void write(CscLayout.Section section, long index, long[] values, int count) throws IOException {

    for (int done = 0; done < count; done += STEP) {
      int step = Math.min(STEP, count - done);
      if (section.type() == DataType.INT64) {
        MemorySegment.copy(values, done, buffer, JAVA_LONG, 0, step);
      } else {
        for (int i = 0; i < step; i++) {
          narrow[i] = (int) values[done + i];
        }
        MemorySegment.copy(narrow, 0, buffer, JAVA_INT, 0, step);
      }
      Positioned.write(file, section.offsetOf(index + done), window(section, step));
    }
  }

  /** Fills the start of {@code values} from {@code index} on. */
  void read(CscLayout.Section section, long index, long[] values, int count) throws IOException {
    Ids in = new Ids(buffer, section.type() == DataType.INT64);
    for (int done = 0; done < count; done += STEP) {
      int step = Math.min(STEP, count - done);
      Positioned.read(file, section.offsetOf(index + done), window(section, step));
      for (int i = 0; i < step; i++) {
        values[done + i] = in.get(i);
      }
    }
  }

  private MemorySegment window(CscLayout.Section section, int count) {
    return buffer.asSlice(0, (long) count * section.type().bytes());
  }
}
