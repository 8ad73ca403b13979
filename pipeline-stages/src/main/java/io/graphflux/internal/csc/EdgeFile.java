package io.graphflux.internal.csc;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.files.NpyFile;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The file that lists the edges of one type.
 *
 * @param array the NumPy array of shape (2, E) that holds them; null while they are only text
 */
public record EdgeFile(
    String type, Path path, @Nullable Path array, int sourceCount, int destinationCount) {
  private static final int CHUNK = 1 << 14;

  /** Receives the next {@code count} edges, with ids in range. */
  @FunctionalInterface
  interface Sink {
    void accept(int[] sources, int[] destinations, int count) throws IOException;
  }

  boolean holds(long source, long destination) {
    return source >= 0
        && source < sourceCount
        && destination >= 0
        && destination < destinationCount;
  }

  IllegalArgumentException outOfRange(String place, long source, long destination) {
    boolean first = source < 0 || source >= sourceCount;
    return Checks.refuse(
        "%s: %s has the %s id %d, outside the range %s; correct the id, or the node count in metadata.yaml",
        path,
        place,
        first ? "source" : "destination",
        first ? source : destination,
        Checks.range(first ? sourceCount : destinationCount));
  }

  /** The number of edges in the array, once all their ids are checked. */
  public long checkedCount() throws IOException {
    scan((_, _, _) -> {});
    return open(requireNonNull(array)).columns();
  }

  /** Passes all edges in file order. An {@link IOException} is the sink's own. */
  void scan(Sink sink) throws IOException {
    NpyFile array = open(requireNonNull(this.array));
    long total = array.columns();
    int[] sources = new int[CHUNK];
    int[] destinations = new int[CHUNK];
    long[] starts = new long[2 * CHUNK];
    boolean pairs = array.isFortranOrder();
    long[] ends = pairs ? starts : new long[CHUNK];
    int step = pairs ? 2 : 1;
    for (long first = 0; first < total; first += CHUNK) {
      int count = (int) Math.min(CHUNK, total - first);
      array.readIntegers(step * first, step * count, starts);
      if (!pairs) {
        array.readIntegers(total + first, count, ends);
      }
      for (int i = 0; i < count; i++) {
        long source = starts[step * i];
        long destination = ends[step * i + step - 1];
        if (!holds(source, destination)) {
          throw outOfRange("row " + (first + i) + " of the edge list", source, destination);
        }
        sources[i] = (int) source;
        destinations[i] = (int) destination;
      }
      sink.accept(sources, destinations, count);
    }
  }

  private static NpyFile open(Path path) {
    NpyFile array = NpyFile.open(path);
    if (array.shape().size() != 2 || array.rows() != 2) {
      throw Checks.refuse(
          "%s has the shape %s; save edges as [2, E], with sources in the first row",
          path, array.shape());
    }
    if (array.columns() > 0 && (array.type().isFloat() || array.type() == DataType.BOOL)) {
      throw Checks.refuse("%s holds %s; save node ids as int32 or int64", path, array.type());
    }
    return array;
  }
}
