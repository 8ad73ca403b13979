package io.graphflux.live;

import io.graphflux.dataset.DatasetDraft;
import io.graphflux.dataset.NodeIds;
import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The ids of one type's nodes: the data set's, and after them those that were added. */
final class LiveIds {
  private static final Pattern NUMBER = Pattern.compile("0|-?[1-9]\\d{0,18}");

  private static final Pattern LIKE_A_NUMBER = Pattern.compile("\\s*[+-]?\\d+(\\.0*)?\\s*");

  private final String type;
  private final NodeIds stored;
  private final boolean numbers;
  private final Map<String, Integer> nodes = new ConcurrentHashMap<>();
  private volatile String[] added = new String[16];

  LiveIds(String type, NodeIds stored) {
    this.type = type;
    this.stored = stored;
    numbers = stored.size() == 0 || stored.idOf(0) instanceof Long;
    // The first search builds an index, for which no question should wait.
    int _ = stored.find("");
  }

  /** The node among the first {@code count} with this id, or -1. */
  int find(String id, int count) {
    int node = stored.find(id);
    node = node >= 0 ? node : nodes.getOrDefault(id, -1);
    return node < count ? node : -1;
  }

  int nodeOf(String id, int count) {
    int node = find(id, count);
    if (node < 0) {
      throw Checks.refuse(
          "no node%s has the id \"%s\"; add it first", Checks.ofType(type), Io.excerpt(id));
    }
    return node;
  }

  /** Among numbers, {@code "009"} would be a second node 9. */
  void requireOwnSpelling(String id) {
    if (numbers
        && stored.size() > 0
        && LIKE_A_NUMBER.matcher(id).matches()
        && !NUMBER.matcher(id).matches()) {
      throw Checks.refuse(
          "the ids%s are numbers; give it as a plain one of 64 bits", Checks.ofType(type));
    }
  }

  /** For the writer, before it publishes the node. */
  void add(String id, int node) {
    int at = node - stored.size();
    String[] all = at < added.length ? added : Arrays.copyOf(added, 2 * at);
    all[at] = id;
    added = all;
    nodes.put(id, node);
  }

  /** A number, if it is spelled as one and the data set's ids are numbers; else a text. */
  Object idOf(int node) {
    if (node < stored.size()) {
      return stored.idOf(node);
    }
    String id = added[node - stored.size()];
    boolean number = numbers && NUMBER.matcher(id).matches() && new BigInteger(id).bitLength() < 64;
    return number ? (Object) Long.valueOf(id) : id;
  }

  /** Writes the first ids, unless each is its node's number. */
  void write(DatasetDraft draft, int count) throws IOException {
    long[] shape = {count};
    if (IntStream.range(0, count).allMatch(node -> idOf(node) instanceof Long)) {
      long[] ids = IntStream.range(0, count).mapToLong(node -> (Long) idOf(node)).toArray();
      if (IntStream.range(0, count).anyMatch(node -> ids[node] != node)) {
        draft.nodeIds(type, array(draft, shape, ids));
      }
      return;
    }
    long[] ends = IntStream.range(0, count).mapToLong(node -> text(node).byteSize()).toArray();
    Arrays.parallelPrefix(ends, Long::sum);
    DatasetDraft.Body texts =
        out -> {
          for (int node = 0; node < count; node++) {
            out.write(text(node));
          }
        };
    draft.nodeIds(
        type,
        array(draft, shape, ends),
        draft.array("ids", DataType.UINT8, new long[] {ends[count - 1]}, texts));
  }

  private MemorySegment text(int node) {
    return MemorySegment.ofArray(idOf(node).toString().getBytes(StandardCharsets.UTF_8));
  }

  private static String array(DatasetDraft draft, long[] shape, long[] values) throws IOException {
    return draft.array(
        "ids", DataType.INT64, shape, out -> out.write(MemorySegment.ofArray(values)));
  }
}
