package io.graphflux.spark;

import static java.util.Objects.requireNonNull;

import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * A data set, and where executors read it from: their own disks, unless it is on servers. Methods
 * that take a session run on the driver, and those that give tensors run in tasks.
 */
record Storage(
    Folder folder,
    Manifest manifest,
    @Nullable Servers edgeServers,
    @Nullable Servers featureServers)
    implements Serializable {

  Dataset<Row> nodeIds(SparkSession spark, String type) {
    return spark.read().parquet(folder.path(manifest.nodesOf(type).ids()).toString());
  }

  String onlyNodeType() {
    return Checks.only("node type", manifest.nodes().keySet());
  }

  int classCount() {
    return manifest.nodes().values().stream()
        .mapToInt(Manifest.NodeTables::classCount)
        .max()
        .orElse(0);
  }

  long size(String split) {
    return manifest.nodes().values().stream()
        .mapToLong(nodes -> Checks.known("split", split, nodes.splits()).seeds().rows())
        .sum();
  }

  Graph graph() {
    return Resident.get(
        manifest.id(), Optional.ofNullable(edgeServers), Graph.class, this::openGraph);
  }

  /** Each feature as {@code source} reads it. */
  FeatureStore features(Function<Table, Feature> source) {
    FeatureStore store = FeatureStore.empty();
    for (Map.Entry<FeatureKey, Table> entry : featureTables().entrySet()) {
      store = store.with(entry.getKey(), source.apply(entry.getValue()));
    }
    return store;
  }

  /** A table in the folder {@code home}, read as features are. */
  Feature feature(Folder home, Table table) {
    return featureServers == null
        ? StoredFeature.local(home, table)
        : StoredFeature.remote(featureServers, table);
  }

  ItemSet items(String split) {
    return Resident.get(manifest.id(), split, ItemSet.class, () -> copiedItems(split));
  }

  private ItemSet copiedItems(String split) {
    LocalCopy copy = LocalCopy.lasting(folder);
    ItemSet.Builder items = ItemSet.builder();
    for (String type : manifest.nodes().keySet()) {
      Manifest.Labelled set = Checks.known("split", split, manifest.nodesOf(type).splits());
      if (manifest.nodesOf(type).classCount() > 0) {
        items.add(
            type, Map.of("seeds", copy.whole(set.seeds()), "labels", copy.whole(set.labels())));
      }
    }
    return items.build();
  }

  Map<FeatureKey, Table> featureTables() {
    Map<FeatureKey, Table> tables = new LinkedHashMap<>();
    for (String type : manifest.nodes().keySet()) {
      manifest
          .nodesOf(type)
          .features()
          .forEach((name, table) -> tables.put(FeatureKey.node(type, name), table));
    }
    return tables;
  }

  private Graph openGraph() {
    if (edgeServers != null) {
      return Graph.of(new ShardedEdges(manifest, edgeServers));
    }
    LocalCopy copy = LocalCopy.lasting(folder);
    Graph.Builder graph = Graph.builder();
    manifest.nodeCounts().forEach(graph::nodes);
    for (String type : manifest.edges().keySet()) {
      Manifest.EdgeTables edges = requireNonNull(manifest.edges().get(type));
      graph.compressedEdges(
          type, copy.indptr(edges), copy.whole(edges.sources()), copy.edgeIds(edges));
      if (edges.weights() != null) {
        graph.edgeAttribute(type, "weight", copy.whole(edges.weights()));
      }
    }
    return graph.build();
  }
}
