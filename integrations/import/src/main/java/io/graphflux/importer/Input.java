package io.graphflux.importer;

import io.graphflux.files.Io;
import java.nio.file.Path;
import java.sql.Connection;

/**
 * Something to import, and the node or edge type that it describes. Immutable. It is safe on any
 * thread, and closes nothing that it is given.
 */
public final class Input {
  /** A file or a query. */
  sealed interface Place {}

  /** A file or folder; {@code member} is empty, or the name of an array in it. */
  record File(Path path, String member) implements Place {}

  /** A query on the user's connection. */
  record Query(Connection connection, String sql) implements Place {}

  final String type;
  final Place place;

  private Input(String type, Place place) {
    this.type = type;
    this.place = place;
  }

  /** A file, whose content tells its format, or a folder in a layout that is known. */
  public static Input file(Path path) {
    return new Input("", new File(path, ""));
  }

  /** One named array of a {@code .npz} archive. */
  public static Input array(Path archive, String name) {
    return new Input("", new File(archive, name));
  }

  /**
   * The rows of a query, which runs on the importing thread. The caller closes the connection. Only
   * a query with {@code ORDER BY} gives the same data set every time.
   */
  public static Input query(Connection connection, String sql) {
    return new Input("", new Query(connection, sql));
  }

  /** The same input, for a node type, or for an edge type such as {@code user:likes:item}. */
  public Input type(String type) {
    return new Input(type, place);
  }

  @Override
  public String toString() {
    return switch (place) {
      case File(Path path, String member) -> path + (member.isEmpty() ? "" : "#" + member);
      case Query query -> "the query \"" + Io.excerpt(query.sql()) + "\"";
    };
  }
}
