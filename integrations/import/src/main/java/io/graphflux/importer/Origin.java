package io.graphflux.importer;

import io.graphflux.internal.files.Io;
import java.nio.file.Path;
import java.sql.Connection;

/** Where an input is, and the node or edge type it is for. */
record Origin(String type, Place place) {
  /** A file or a query. */
  sealed interface Place {}

  /** A file or folder; {@code member} is empty, or the name of an array in it. */
  record File(Path path, String member) implements Place {}

  /** A query on the user's connection. */
  record Query(Connection connection, String sql) implements Place {}

  @Override
  public String toString() {
    return switch (place) {
      case File(Path path, String member) -> path + (member.isEmpty() ? "" : "#" + member);
      case Query query -> "the query \"" + Io.excerpt(query.sql()) + "\"";
    };
  }
}
