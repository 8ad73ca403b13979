package io.graphflux.internal.graph;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeRequest;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.kernels.Picks;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a store's edges onto the heap and checks each, so that no kernel meets a foreign one. */
final class Answer implements EdgeRequest {
  private final StoredEdges store;
  private final EdgeType type;
  private final boolean outward;
  private final int[] nodes;
  private final int neighborCount;
  private final long edgeCount;
  private final Map<String, DataType> types;
  private final List<String> names;

  private int count;
  private int[] rows = new int[64];
  private int[] neighbors = new int[64];
  private long[] ids = new long[64];

  /** For each name, whole numbers or the bits of doubles. */
  private final long[][] values;

  private final BitSet[] given;

  /** The thread that may add, until the store's call has returned. It spares each edge a lock. */
  private @Nullable Thread owner = Thread.currentThread();

  /** If {@code outward}, the nodes are the edges' sources, and attributes are optional. */
  Answer(StoredEdges store, EdgeType type, int[] nodes, boolean outward) {
    this.store = store;
    this.type = type;
    this.nodes = nodes;
    this.outward = outward;
    neighborCount = store.nodeCount(outward ? type.destination() : type.source());
    edgeCount = store.edgeCount(type.name());
    types = new TreeMap<>(store.store().edgeAttributes(type.name()));
    names = List.copyOf(types.keySet());
    values = new long[names.size()][ids.length];
    given = Stream.generate(BitSet::new).limit(names.size()).toArray(BitSet[]::new);
  }

  @Override
  public String edgeType() {
    return type.name();
  }

  @Override
  public int[] nodes() {
    return nodes.clone();
  }

  @Override
  public Edge add(int source, int destination, long edgeId) {
    requireOpen();
    int node = outward ? source : destination;
    int neighbor = outward ? destination : source;
    boolean sameRow = count > 0 && nodes[rows[count - 1]] == node;
    int row = sameRow ? rows[count - 1] : Arrays.binarySearch(nodes, node);
    if (row < 0 || neighbor < 0 || neighbor >= neighborCount || edgeId < 0 || edgeId >= edgeCount) {
      throw refuse(
          "gave the edge %d>%d with the id %d; give only edges %s the nodes asked for, with the other end in %s and an id in %s"
              .formatted(
                  source,
                  destination,
                  edgeId,
                  outward ? "out of" : "into",
                  Checks.range(neighborCount),
                  Checks.range(edgeCount)));
    }
    if (count == ids.length) {
      int room = (int) Math.min(2L * Picks.checkedCount(count + 1L), Picks.MAX_EDGES);
      rows = Arrays.copyOf(rows, room);
      neighbors = Arrays.copyOf(neighbors, room);
      ids = Arrays.copyOf(ids, room);
      Arrays.setAll(values, column -> Arrays.copyOf(values[column], room));
    }
    rows[count] = row;
    neighbors[count] = neighbor;
    ids[count] = edgeId;
    return new Added(this, count++);
  }

  /** Takes no more edges. */
  void end() {
    owner = null;
    for (int column = 0; !outward && column < given.length; column++) {
      int edge = given[column].nextClearBit(0);
      if (edge < count) {
        throw refuse(
            "gave no \"%s\" for the edge with the id %d; give every attribute that it declares"
                .formatted(names.get(column), ids[edge]));
      }
    }
  }

  EdgeType type() {
    return type;
  }

  int neighborCount() {
    return neighborCount;
  }

  int count() {
    return count;
  }

  /** The place of an edge's node among {@link #nodes}. */
  int row(int edge) {
    return rows[edge];
  }

  int source(int edge) {
    return outward ? nodes[rows[edge]] : neighbors[edge];
  }

  int destination(int edge) {
    return outward ? neighbors[edge] : nodes[rows[edge]];
  }

  int neighbor(int edge) {
    return neighbors[edge];
  }

  long id(int edge) {
    return ids[edge];
  }

  boolean isFloat(String attribute) {
    return Checks.known("declared edge attribute", attribute, types).isFloat();
  }

  /** By edge: whole numbers, or the bits of doubles. */
  long[] values(String attribute) {
    return values[names.indexOf(attribute)];
  }

  long whole(String attribute, double value) {
    if (value != Math.rint(value) || Math.abs(value) >= 0x1.0p63) {
      throw refuse(
          "gave "
              + value
              + " as \""
              + attribute
              + "\"; give whole numbers, and times in a smaller unit");
    }
    return (long) value;
  }

  IllegalArgumentException refuse(String fault) {
    return Checks.refuse(
        "the graph store %s%s %s",
        store.store().getClass().getName(),
        type.name().isEmpty() ? "" : ", asked for \"" + type + "\",",
        fault);
  }

  private void set(int edge, String attribute, long bits) {
    requireOpen();
    int column = names.indexOf(attribute);
    values[column][edge] = bits;
    given[column].set(edge);
  }

  private void requireOpen() {
    if (!Thread.currentThread().equals(owner)) {
      throw refuse(
          "gave an edge from another thread, or after its call had returned; wait for the edges, and add them on the thread that was called");
    }
  }

  private record Added(Answer answer, int edge) implements Edge {
    @Override
    public Edge with(String attribute, long value) {
      answer.set(
          edge,
          attribute,
          answer.isFloat(attribute) ? Double.doubleToLongBits((double) value) : value);
      return this;
    }

    @Override
    public Edge with(String attribute, double value) {
      boolean whole = !answer.isFloat(attribute);
      answer.set(
          edge, attribute, whole ? answer.whole(attribute, value) : Double.doubleToLongBits(value));
      return this;
    }
  }
}
