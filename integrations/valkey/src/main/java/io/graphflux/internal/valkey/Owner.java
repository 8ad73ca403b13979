package io.graphflux.internal.valkey;

import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.files.Draft;
import io.graphflux.files.Io;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Neighbors;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;

/**
 * Tells data sets of one name apart. Large tables are compared by evenly spread rows.
 *
 * @param place a hash of the folders that hold the files
 * @param graph a hash of the edges
 */
public record Owner(long place, long graph) {
  private static final long MOST_ROWS = 1 << 14;
  private static final long MOST_BYTES = 16 << 20;

  public static Owner of(Dataset data) {
    Set<String> folders = new TreeSet<>();
    for (Path file : data.files()) {
      try {
        folders.add(String.valueOf(Draft.resolved(file).getParent()));
      } catch (IOException e) {
        throw Io.cannotRead(file, e);
      }
    }
    CRC32C place = new CRC32C();
    place.update(folders.toString().getBytes(StandardCharsets.UTF_8));
    return new Owner(place.getValue(), digest(data.graph()));
  }

  /** Whether {@code stored} has each of these features, with the same rows. */
  static boolean haveSameRows(FeatureStore own, FeatureStore stored) {
    return stored.keys().containsAll(own.keys())
        && own.keys().stream().allMatch(key -> digest(own.get(key)) == digest(stored.get(key)));
  }

  private static long digest(Feature feature) {
    long rows = feature.rows();
    long fit = Math.clamp(MOST_BYTES / Math.max(1, FeatureRows.bytesPerRow(feature)), 1, MOST_ROWS);

    try (Lease lease = Lease.open()) {
      Tensor sample = FeatureRows.read(lease, Device.cpu(), feature, spread(rows, fit));
      CRC32C sum = new CRC32C();
      sum.update(sample.segment().asByteBuffer());
      return mix(mix(rows, feature.columns()), sum.getValue());
    }
  }

  /** Of each node's degree, and its first and last source. */
  private static long digest(Graph graph) {
    long sum = 0;
    for (EdgeType type : graph.edgeTypes()) {
      sum = mix(sum, graph.edgeCount(type.name()));
      for (Neighbors edges :
          graph.inEdges(type.name(), spread(graph.nodeCount(type.destination()), MOST_ROWS))) {
        int count = edges.count();
        sum = mix(mix(sum, count), count == 0 ? 0 : mix(edges.source(0), edges.source(count - 1)));
      }
    }
    return sum;
  }

  private static Tensor spread(long rows, long most) {
    long count = Math.min(rows, most);
    return Tensor.ofLongs(LongStream.range(0, count).map(i -> i * rows / count).toArray());
  }

  private static long mix(long sum, long value) {
    return Long.rotateLeft(sum * 0x9E3779B97F4A7C15L, 29) + value;
  }

  @Override
  public String toString() {
    return place + " " + graph;
  }
}
