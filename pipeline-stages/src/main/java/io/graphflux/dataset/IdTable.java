package io.graphflux.dataset;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.files.Io;
import io.graphflux.files.NpyFile;
import io.graphflux.files.YamlNode;
import io.graphflux.internal.Hash;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.Lazy;
import io.graphflux.internal.memory.TensorLease;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stored ids of one node type.
 *
 * <p>Numbers are one int64 a node. Strings are their UTF-8 bytes end to end, with one int64 a node
 * that says where its bytes end. Both are plain arrays, so NumPy reads them without a pickle.
 */
final class IdTable {
  /** The key in metadata.yaml, which GraphBolt ignores. */
  static final String KEY = "node_ids";

  static final int VERSION = 1;

  private final Object file;
  private final Tensor numbers;
  private final @Nullable Tensor text;
  private final Lazy<Tensor> index;

  /** The files of one type: {@code text} is present if {@code numbers} are the ends of strings. */
  record Entry(Path numbers, Optional<Path> text) {}

  private IdTable(Object file, Tensor numbers, @Nullable Tensor text, TensorLease lease) {
    this.file = file;
    this.numbers = numbers;
    this.text = text;
    this.index = new Lazy<>(lease, () -> buildIndex(lease));
  }

  /** The entries under {@link #KEY}, by node type. */
  static Map<String, Entry> listed(YamlNode section, Map<String, Integer> nodeCounts) {
    Map<String, Entry> entries = new LinkedHashMap<>();
    if (!Metadata.hasVersion(section, VERSION)) {
      return entries;
    }
    for (YamlNode node : section.get("types").items()) {
      String type = node.get("type").textOr("");
      int _ = Metadata.at(node, () -> Checks.known("node type", type, nodeCounts));
      entries.put(
          type,
          node.get("text").isAbsent()
              ? new Entry(Metadata.path(node.get("numbers")), Optional.empty())
              : new Entry(
                  Metadata.path(node.get("ends")), Optional.of(Metadata.path(node.get("text")))));
    }
    return entries;
  }

  static IdTable of(long[] ids, TensorLease lease) {
    Tensor numbers = copy(MemorySegment.ofArray(ids), DataType.INT64, lease);
    return new IdTable("nodeIds", numbers, null, lease).distinct();
  }

  static IdTable of(List<String> ids, TensorLease lease) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    long[] ends = new long[ids.size()];
    int node = 0;
    for (String id : ids) {
      bytes.writeBytes(id.getBytes(StandardCharsets.UTF_8));
      ends[node++] = bytes.size();
    }
    Tensor numbers = copy(MemorySegment.ofArray(ends), DataType.INT64, lease);
    Tensor text = copy(MemorySegment.ofArray(bytes.toByteArray()), DataType.UINT8, lease);
    return new IdTable("nodeIds", numbers, text, lease).distinct();
  }

  private static Tensor copy(MemorySegment values, DataType type, TensorLease lease) {
    Tensor table = lease.allocateTable(Device.cpu(), type, values.byteSize() / type.bytes(), 1);
    table.segment().copyFrom(values);
    return table;
  }

  private IdTable distinct() {
    for (int node = 0; node < numbers.rows(); node++) {
      String id = id(node).toString();
      if (find(id) != node) {
        throw Checks.refuse(
            "Dataset: the nodes %d and %d both have the id \"%s\"; give each its own",
            node, find(id), Io.excerpt(id));
      }
    }
    return this;
  }

  /** The tables of a data set, valid until {@code lease} closes. */
  static Map<String, IdTable> open(Metadata metadata, TensorLease lease) {
    Map<String, IdTable> tables = new LinkedHashMap<>();
    for (String type : metadata.ids().keySet()) {
      Entry entry = requireNonNull(metadata.ids().get(type));
      Tensor numbers = vector(entry.numbers(), DataType.INT64, lease);
      Tensor text = entry.text().map(path -> vector(path, DataType.UINT8, lease)).orElse(null);
      IdTable table = new IdTable(entry.numbers(), numbers, text, lease);
      table.requireCount(type, requireNonNull(metadata.nodeCounts().get(type)));
      tables.put(type, table);
    }
    return tables;
  }

  void requireCount(String type, int count) {
    if (numbers.rows() != count) {
      throw Checks.refuse(
          "%s has %d ids for %d nodes%s; give one id a node, or import the data set again",
          file, numbers.rows(), count, Checks.ofType(type));
    }
  }

  private static Tensor vector(Path path, DataType type, TensorLease lease) {
    NpyFile file = NpyFile.open(path);
    if (file.type() != type || file.columns() != 1) {
      throw Checks.refuse("%s is not a vector of %s; import the data set again", path, type);
    }
    return file.view(lease);
  }

  /** Copies the table into another data set. */
  void write(String type, DatasetDraft draft) throws IOException {
    String first = draft.array("ids", Feature.of(numbers), true);
    if (text == null) {
      draft.nodeIds(type, first);
    } else {
      draft.nodeIds(type, first, draft.array("ids", Feature.of(text), true));
    }
  }

  /** A String or a Long. */
  Object id(int node) {
    Ids values = new Ids(numbers);
    long start = node == 0 ? 0 : values.get(node - 1);
    long end = values.get(node);
    DenseTensor.of(numbers).requireAlive();
    if (text == null) {
      return end;
    }
    if (start < 0 || end < start || end > text.rows()) {
      throw Checks.refuse("%s is damaged at row %d; import the data set again", file, node);
    }
    byte[] bytes = text.segment().asSlice(start, end - start).toArray(JAVA_BYTE);
    DenseTensor.of(text).requireAlive();
    return new String(bytes, StandardCharsets.UTF_8);
  }

  /** The node with this id, or -1. */
  int find(String id) {
    Tensor slots = index.get();
    return (int) new Ids(slots).get(slotOf(id, slots));
  }

  /** A half-full table of node numbers, probed linearly. */
  private Tensor buildIndex(TensorLease lease) {
    Tensor slots = lease.allocateTable(Device.cpu(), DataType.INT32, 2 * numbers.rows() + 1, 1);
    slots.segment().fill((byte) -1);
    Ids nodes = new Ids(slots);
    for (int node = 0; node < numbers.rows(); node++) {
      nodes.set(slotOf(id(node).toString(), slots), node);
    }
    return slots;
  }

  private long slotOf(String id, Tensor slots) {
    Ids nodes = new Ids(slots);
    long slot = Long.remainderUnsigned(Hash.of(Hash.key(0), id), slots.rows());
    while (nodes.get(slot) >= 0 && !id((int) nodes.get(slot)).toString().equals(id)) {
      slot = (slot + 1) % slots.rows();
    }
    return slot;
  }
}
