package io.graphflux.dataset;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import org.jspecify.annotations.Nullable;

/**
 * The ids that the nodes of one type had in the files they were imported from. Graphs and batches
 * number nodes from 0; this translates both ways. Without stored ids, a node's id is its number.
 *
 * <p>Any thread may use it, until its {@link Dataset} is closed.
 */
public final class NodeIds {
  private final String type;
  private final int size;
  private final @Nullable IdTable table;

  NodeIds(String type, int size, @Nullable IdTable table) {
    this.type = type;
    this.size = size;
    this.table = table;
  }

  /** The number of nodes. */
  public int size() {
    return size;
  }

  /** Whether ids are stored, and so may differ from the nodes' numbers. */
  public boolean isMapped() {
    return table != null;
  }

  /**
   * The id of a node: a {@link Long} if all ids are whole numbers, and otherwise a {@link String}.
   */
  public Object idOf(int node) {
    if (node < 0 || node >= size) {
      throw Checks.refuse(
          "there is no node %d%s; use one in %s", node, Checks.ofType(type), Checks.range(size));
    }
    return table == null ? Long.valueOf(node) : table.id(node);
  }

  /**
   * The node with this id, spelled exactly as {@link #idOf} spells it. The first call builds an
   * index of 8 bytes a node.
   *
   * @throws IllegalArgumentException if there is none
   */
  public int nodeOf(String id) {
    int node = find(id);
    if (node < 0) {
      throw Checks.refuse(
          "no node%s has the id \"%s\"; %s",
          Checks.ofType(type),
          Io.excerpt(id),
          table == null || size == 0
              ? "use one in " + Checks.range(size)
              : "use the ids of the imported files, such as \""
                  + Io.excerpt(idOf(0).toString())
                  + "\"");
    }
    return node;
  }

  /** As {@link #nodeOf}, but -1 if there is none. */
  public int find(String id) {
    if (table != null) {
      return table.find(id);
    }
    long node = id.isEmpty() || (id.length() > 1 && id.charAt(0) == '0') ? size : 0;
    for (int i = 0; i < id.length() && node < size; i++) {
      char digit = id.charAt(i);
      node = digit < '0' || digit > '9' ? size : 10 * node + digit - '0';
    }
    return node < size ? (int) node : -1;
  }
}
