package io.graphflux.internal.csc;

import io.graphflux.internal.Checks;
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
  static final int CHUNK = 1 << 14;

  public EdgeFile(String type, Path path, boolean csv, int sourceCount, int destinationCount) {
    this(type, path, csv ? null : path, sourceCount, destinationCount);
  }

  /** Receives the next {@code count} edges, with ids in range. */
  @FunctionalInterface
  interface Sink {
    void accept(int[] sources, int[] destinations, int count) throws IOException;
  }

  /** Passes all edges in file order. An {@link IOException} is the sink's own. */
  void scan(Sink sink) throws IOException {
    NpyEdges.scan(this, sink);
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
}
