package io.graphflux.training;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.internal.visibility.Origin;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The ids that an embedding's rows stand for.
 *
 * @param text uint8: each id in UTF-8, ended by the byte 255, which UTF-8 never has. It is empty if
 *     the ids are the rows' numbers.
 */
record EmbeddedIds(String nodeType, int count, Tensor text) {
  private static final int END = 0xFF;

  static EmbeddedIds of(Graph graph, String nodeType) {
    IntFunction<?> ids = Origin.of(graph).map(origin -> origin.ids().get(nodeType)).orElse(null);
    int count = graph.nodeCount(nodeType);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int node = 0; ids != null && node < count; node++) {
      bytes.writeBytes(ids.apply(node).toString().getBytes(StandardCharsets.UTF_8));
      bytes.write(END);
    }
    Tensor text = Tensor.zeros(DataType.UINT8, bytes.size(), 1);
    text.segment().copyFrom(MemorySegment.ofArray(bytes.toByteArray()));
    return new EmbeddedIds(nodeType, count, text);
  }

  /** In the order of the rows. */
  List<String> list() {
    if (text.rows() == 0) {
      return IntStream.range(0, count).mapToObj(Integer::toString).toList();
    }
    byte[] bytes = text.segment().toArray(ValueLayout.JAVA_BYTE);
    List<String> ids = new ArrayList<>();
    for (int start = 0, at = 0; at < bytes.length; at++) {
      if (bytes[at] == (byte) END) {
        ids.add(new String(bytes, start, at - start, StandardCharsets.UTF_8));
        start = at + 1;
      }
    }
    return ids;
  }

  /**
   * The row for each node of one graph, and {@link #count} for one that has none. As the graph
   * grows, only its new nodes are looked up. One of no data set has no ids, so its first nodes are
   * taken to be these.
   */
  final class Match {
    /** The rows of the ids that no node has had yet. */
    private final @Nullable Map<String, Integer> free;

    private Tensor rows = Tensor.of();
    private int nodes;

    /** The first nodes, whose rows are their own numbers. */
    private int inPlace;

    Match(Graph graph) {
      free = Origin.of(graph).isEmpty() ? null : new HashMap<>();
      if (free == null) {
        return;
      }
      list().forEach(id -> free.put(id, free.size()));
      long size = rowsIn(graph).rows();
      long known = (long) count - free.size();
      // Plain numbers match whatever they stand for, so fewer of them is no sign of the same nodes.
      if (text.rows() == 0 ? known < count : 2 * known < Math.min(size, count)) {
        throw Checks.refuse(
            "the model has embeddings for %d nodes%s, and only %d of their ids are among this data set's %d; use the data set that it was trained on, or one that has grown from it",
            count, Checks.ofType(nodeType), known, size);
      }
    }

    Tensor rowsIn(Graph graph) {
      int size = graph.nodeCount(nodeType);
      if (size > rows.rows()) {
        Tensor larger = Tensor.zeros(DataType.INT32, Math.max(size, 2 * rows.rows()), 1);
        larger.write(0, rows.segment());
        rows = larger;
      }
      for (; nodes < size; nodes++) {
        int row =
            free == null
                ? Math.min(nodes, count)
                : Objects.requireNonNullElse(
                    free.remove(Origin.nameOf(graph, nodeType, nodes)), count);
        rows.setLong(nodes, 0, row);
        inPlace += inPlace == nodes && row == nodes ? 1 : 0;
      }
      return rows.slice(0, size);
    }

    /** Whether the first nodes are just these ids, in order. */
    boolean isInOrder() {
      return inPlace >= count;
    }
  }
}
