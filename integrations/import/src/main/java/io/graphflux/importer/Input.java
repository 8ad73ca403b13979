package io.graphflux.importer;

import java.nio.file.Path;
import java.sql.Connection;

/**
 * Something to import, and the node or edge type that it describes. Immutable. It is safe on any
 * thread, and closes nothing that it is given.
 */
public final class Input {
  final Origin origin;

  private Input(Origin origin) {
    this.origin = origin;
  }

  /** A file, whose content tells its format, or a folder in a layout that is known. */
  public static Input file(Path path) {
    return new Input(new Origin("", new Origin.File(path, "")));
  }

  /** One named array of a {@code .npz} archive. */
  public static Input array(Path archive, String name) {
    return new Input(new Origin("", new Origin.File(archive, name)));
  }

  /**
   * The rows of a query, which runs on the importing thread. The caller closes the connection. Only
   * a query with {@code ORDER BY} gives the same data set every time.
   */
  public static Input query(Connection connection, String sql) {
    return new Input(new Origin("", new Origin.Query(connection, sql)));
  }

  /** The same input, for a node type, or for an edge type such as {@code user:likes:item}. */
  public Input type(String type) {
    return new Input(new Origin(type, origin.place()));
  }

  @Override
  public String toString() {
    return origin.toString();
  }
}
