package io.graphflux.internal.csc;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.internal.Checks;
import io.graphflux.internal.files.Io;
import io.graphflux.internal.files.NpyFile;
import io.graphflux.internal.files.NpyType;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Streams the edges of a NumPy array of shape (2, E). */
final class NpyEdges {
  private NpyEdges() {}

  static void scan(EdgeFile edges, EdgeFile.Sink sink) throws IOException {
    NpyFile array = open(requireNonNull(edges.array()));
    NpyType element = array.header().element();
    boolean interleaved = array.header().fortran();
    long total = array.columns();
    int[] sources = new int[EdgeFile.CHUNK];
    int[] destinations = new int[EdgeFile.CHUNK];
    try (FileChannel file = channel(array);
        Arena arena = Arena.ofConfined()) {
      MemorySegment raw = arena.allocate(2L * EdgeFile.CHUNK * element.bytes());
      for (long first = 0; first < total; first += EdgeFile.CHUNK) {
        int count = (int) Math.min(EdgeFile.CHUNK, total - first);
        long half = (long) count * element.bytes();
        read(array, file, interleaved ? 2 * first : first, raw.asSlice(0, half));
        read(array, file, interleaved ? 2 * first + count : total + first, raw.asSlice(half, half));
        int step = interleaved ? 2 : 1;
        int gap = interleaved ? 1 : count;
        for (int i = 0; i < count; i++) {
          long source = element.get(raw, (long) i * step);
          long destination = element.get(raw, (long) i * step + gap);
          if (!edges.holds(source, destination)) {
            throw edges.outOfRange("row " + (first + i) + " of the edge list", source, destination);
          }
          sources[i] = (int) source;
          destinations[i] = (int) destination;
        }
        sink.accept(sources, destinations, count);
      }
    }
  }

  private static NpyFile open(Path path) {
    NpyFile array = NpyFile.open(path);
    if (array.header().shape().size() != 2 || array.rows() != 2) {
      throw Checks.refuse(
          "%s has the shape %s; save edges as [2, E], with sources in the first row",
          path, array.header().shape());
    }
    if (array.columns() > 0 && (array.type().isFloat() || array.type() == DataType.BOOL)) {
      throw Checks.refuse("%s holds %s; save node ids as int32 or int64", path, array.type());
    }
    return array;
  }

  private static FileChannel channel(NpyFile array) {
    try {
      return array.reopen();
    } catch (IOException e) {
      throw Io.cannotRead(array.path(), e);
    }
  }

  private static void read(NpyFile array, FileChannel file, long index, MemorySegment into) {
    try {
      Io.read(file, array.header().dataOffset() + index * array.header().element().bytes(), into);
    } catch (IOException e) {
      throw Io.cannotRead(array.path(), e);
    }
  }
}
