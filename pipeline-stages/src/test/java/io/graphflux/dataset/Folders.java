package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.Device;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes small data sets by hand, without the product's writer. */
final class Folders {
  static final String G = "0,3\n1,3\n2,3\n3,0\n";
  static final String GRAPH =
      "graph:\n  nodes: [{num: 5}]\n  edges: [{format: csv, path: edges.csv}]\n";

  private Folders() {}

  /** The graph G, with {@code more} added to its metadata. */
  static Path g(Path folder, String more) throws IOException {
    Files.writeString(folder.resolve("edges.csv"), G);
    return metadata(folder, GRAPH + more);
  }

  static Path metadata(Path folder, String yaml) throws IOException {
    Files.writeString(folder.resolve("metadata.yaml"), yaml);
    return folder;
  }

  /** A task whose training set has one column for each name, in the file of that name. */
  static String task(String keys, String... columns) {
    String data =
        Stream.of(columns)
            .map(name -> "{name: %s, format: numpy, path: %s.npy}".formatted(name, name))
            .collect(Collectors.joining(", "));
    return "tasks: [{%s train_set: [{data: [%s]}]}]\n".formatted(keys, data);
  }

  static String feature(String keys) {
    return "feature_data: [{%s domain: node, name: feat, format: numpy, path: feat.npy}]\n"
        .formatted(keys);
  }

  static void npy(Path file, String descr, String shape, double... values) throws IOException {
    int size = descr.charAt(2) - '0';
    ByteBuffer body = ByteBuffer.allocate(size * values.length);
    body.order(descr.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    for (double value : values) {
      switch (descr.substring(1)) {
        case "f4" -> body.putFloat((float) value);
        case "f8" -> body.putDouble(value);
        case "i8", "u8" -> body.putLong((long) value);
        case "i4", "u4" -> body.putInt((int) (long) value);
        case "i2", "u2", "V2" -> body.putShort((short) value);
        default -> body.put((byte) value);
      }
    }
    raw(
        file,
        "{'descr': '%s', 'fortran_order': False, 'shape': (%s), }".formatted(descr, shape),
        body.array());
  }

  static void raw(Path file, String dictionary, byte[] body) throws IOException {
    String header = dictionary + " ".repeat(117 - dictionary.length()) + "\n";
    byte[] start = ("\u0093NUMPY\1\0v\0" + header).getBytes(StandardCharsets.ISO_8859_1);
    Files.write(file, ByteBuffer.allocate(start.length + body.length).put(start).put(body).array());
  }

  /** Each edge as {@code id:source>destination}, in CSC order. */
  static List<String> edges(Graph graph, String type) {
    Adjacency edges = CscGraph.of(graph).adjacency(type);
    List<String> found = new ArrayList<>();
    for (int node = 0; node < edges.destinationCount(); node++) {
      for (long at = edges.indptr().getLong(node, 0);
          at < edges.indptr().getLong(node + 1L, 0);
          at++) {
        found.add(
            edges.edgeIds().getLong(at, 0) + ":" + edges.indices().getLong(at, 0) + ">" + node);
      }
    }
    return found;
  }

  static List<String> edges(Path folder) {
    try (Dataset data = Dataset.open(folder)) {
      return edges(data.graph(), "");
    }
  }

  /** Opening is refused with a message that has all of {@code parts}, and keeps no memory. */
  static void assertRefused(Path folder, String... parts) {
    long before = Device.cpu().memory().tables();
    assertThatThrownBy(() -> Dataset.open(folder).close())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(parts);
    assertThat(Device.cpu().memory().tables()).isLessThanOrEqualTo(before);
  }
}
