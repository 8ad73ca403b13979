package io.graphflux.dataset;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.graphflux.files.NpyFile;
import io.graphflux.files.YamlNode;
import io.graphflux.internal.memory.TensorLease;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * The names of classes or columns: a list in metadata.yaml or, if that would be long, an array of
 * their UTF-8 bytes, each name ended by a byte that UTF-8 never uses.
 */
final class NameLists {
  private static final int VERSION = 1;
  private static final int MOST_LISTED_CHARACTERS = 1 << 15;
  private static final int MOST_BYTES = 1 << 26;
  private static final byte END = (byte) 0xFF;

  private NameLists() {}

  /** The value to put in metadata.yaml. */
  static Object store(List<String> names, FolderDraft draft) throws IOException {
    if (names.stream().mapToLong(name -> name.length() + 8).sum() <= MOST_LISTED_CHARACTERS) {
      return names;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String name : names) {
      bytes.write(name.getBytes(StandardCharsets.UTF_8));
      bytes.write(END);
    }
    if (bytes.size() > MOST_BYTES) {
      throw Checks.refuse(
          "names such as \"%s\" take over %d bytes together; shorten them",
          Io.excerpt(names.getFirst()), MOST_BYTES);
    }
    MemorySegment text = MemorySegment.ofArray(bytes.toByteArray());
    String file =
        draft.array("names", DataType.UINT8, new long[] {bytes.size()}, out -> out.write(text));
    return DatasetDraft.mapping("version", VERSION, "path", file);
  }

  static List<String> read(YamlNode node) {
    if (node.keys().isEmpty() || !Metadata.hasVersion(node, VERSION)) {
      return node.items().stream().map(name -> name.textOr("null")).toList();
    }
    NpyFile file = NpyFile.open(Metadata.path(node.get("path")));
    if (file.type() != DataType.UINT8 || file.rows() * file.columns() > MOST_BYTES) {
      throw Checks.refuse("%s is no list of names; import the data set again", file.path());
    }
    try (TensorLease lease = new TensorLease()) {
      byte[] bytes = file.load(lease).segment().toArray(ValueLayout.JAVA_BYTE);
      List<String> names = new ArrayList<>();
      for (int start = 0, at = 0; at < bytes.length; at++) {
        if (bytes[at] == END) {
          names.add(new String(bytes, start, at - start, StandardCharsets.UTF_8));
          start = at + 1;
        }
      }
      return List.copyOf(names);
    }
  }
}
