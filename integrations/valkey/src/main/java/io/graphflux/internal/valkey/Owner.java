package io.graphflux.internal.valkey;

import io.graphflux.dataset.Dataset;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureStore;
import io.graphflux.files.Draft;
import io.graphflux.files.Io;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Hash;
import io.graphflux.internal.features.FeatureRows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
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
    long graph = 0;
    for (EdgeType type : data.graph().edgeTypes()) {
      Adjacency edges = CscGraph.of(data.graph()).adjacency(type.name());
      graph = Hash.of(graph, digest(Feature.of(edges.indptr())));
      graph = Hash.of(graph, digest(Feature.of(edges.indices())));
    }
    return new Owner(Hash.of(0, folders.toString()), graph);
  }

  /** Whether {@code stored} has each of these features, with the same rows. */
  static boolean haveSameRows(FeatureStore own, FeatureStore stored) {
    return stored.keys().containsAll(own.keys())
        && own.keys().stream().allMatch(key -> digest(own.get(key)) == digest(stored.get(key)));
  }

  private static long digest(Feature feature) {
    long rows = feature.rows();
    long fit = Math.clamp(MOST_BYTES / Math.max(1, FeatureRows.bytesPerRow(feature)), 1, MOST_ROWS);
    long count = Math.min(rows, fit);
    Tensor ids = Tensor.ofLongs(LongStream.range(0, count).map(i -> i * rows / count).toArray());
    try (TensorLease lease = new TensorLease()) {
      Tensor sample = FeatureRows.read(lease, Device.cpu(), feature, ids);
      CRC32C sum = new CRC32C();
      sum.update(sample.segment().asByteBuffer());
      return Hash.of(Hash.of(rows, feature.columns()), sum.getValue());
    }
  }

  @Override
  public String toString() {
    return place + " " + graph;
  }
}
