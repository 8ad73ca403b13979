package io.graphflux.graph;

import io.graphflux.errors.Checks;
import java.util.Arrays;

/** A kind of edge, named {@code source:relation:destination}. */
public record EdgeType(String source, String relation, String destination) {
  /** The edges of a graph without named types. Its name, like that of its nodes, is empty. */
  public static final EdgeType UNTYPED = new EdgeType("", "", "");

  /** Parses a name such as {@code user:likes:item}. */
  public static EdgeType of(String name) {
    if (name.isEmpty()) {
      return UNTYPED;
    }
    String[] parts = name.split(":", -1);
    if (parts.length != 3 || Arrays.asList(parts).contains("")) {
      throw Checks.refuse(
          "\"%s\" is not an edge type; write it as source:relation:destination", name);
    }
    return new EdgeType(parts[0], parts[1], parts[2]);
  }

  /** The name by which graphs, blocks and feature stores know this type. */
  public String name() {
    return relation.isEmpty() ? "" : source + ":" + relation + ":" + destination;
  }

  @Override
  public String toString() {
    return name();
  }
}
