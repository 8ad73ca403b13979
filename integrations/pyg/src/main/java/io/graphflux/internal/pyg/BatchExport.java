package io.graphflux.internal.pyg;

import io.graphflux.batch.Block;
import io.graphflux.batch.Edges;
import io.graphflux.batch.SampledBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Writes a batch under the names that PyG's NeighborLoader uses.
 *
 * <p>Sampling for the frontier only, the input block holds every hop's edges once, ordered by
 * destination and therefore by hop. So it is PyG's graph as it stands, and the other blocks supply
 * only the counts.
 *
 * @param attributes the features to gather, under their names in Python
 */
record BatchExport(Map<FeatureKey, Feature> attributes, PassOptions options) {
  /** Attributes that the loader sets, and that no feature may therefore be called. */
  static final Set<String> RESERVED =
      Set.of(
          "n_id",
          "e_id",
          "edge_index",
          "batch",
          "batch_size",
          "input_id",
          "seed_time",
          "num_nodes",
          "num_sampled_nodes",
          "num_sampled_edges");

  void write(SampledBatch batch, Parcel parcel) {
    Block all = batch.blocks().getFirst();
    DataType ids = options.idType();
    for (String type : all.nodeTypes()) {
      parcel.addIds(FeatureKey.node(type, "n_id"), ids, all.sources(type));
      all.subgraphs(type)
          .ifPresent(
              trees -> parcel.addIds(FeatureKey.node(type, "batch"), ids, owners(batch, trees)));
    }
    for (Edges edges : all.allEdges()) {
      String type = edges.type().name();
      Tensor index = parcel.add(FeatureKey.edge(type, "edge_index"), ids, 2, edges.count());
      Parcel.copy(edges.indices(), index.slice(0, 1));
      Parcel.copy(edges.expandIndptr(), index.slice(1, 1));
      parcel.addIds(FeatureKey.edge(type, "e_id"), DataType.INT64, edges.edgeIds());
    }
    if (options.links() == null) {
      parcel.addSeeds("input_id", batch.column("input_id"));
      if (batch.columnNames(options.inputType()).contains("timestamp")) {
        parcel.addSeeds("seed_time", batch.column("timestamp"));
      }
    }
    attributes.forEach((key, feature) -> gather(batch, key, feature, parcel));
    if (!options.induced()) { // Whose edges are not ordered by hop.
      countHops(batch.blocks().reversed(), parcel);
    }
  }

  /** For each node's subgraph, the place of the seed node or positive link that it belongs to. */
  private Tensor owners(SampledBatch batch, Tensor subgraphs) {
    if (options.links() == null) {
      return subgraphs;
    }
    int[] owners =
        batch.itemTypes().stream()
            .filter(type -> batch.columnNames(type).contains(Links.OWNER))
            .flatMapToInt(type -> IntStream.of(batch.column(type, Links.OWNER).toIntArray()))
            .toArray();
    return FeatureRows.read(batch.lease(), Device.cpu(), Feature.of(Tensor.of(owners)), subgraphs);
  }

  private static void gather(SampledBatch batch, FeatureKey key, Feature feature, Parcel parcel) {
    Block all = batch.blocks().getFirst();
    Tensor ids =
        key.domain() == FeatureKey.Domain.NODE
            ? all.sources(key.type())
            : all.edges(key.type()).edgeIds();
    boolean vector = feature.columns() == 1 && !FolderSource.isModelInput(key.name());
    long[] shape = vector ? new long[] {ids.rows()} : new long[] {ids.rows(), feature.columns()};
    Tensor rows = parcel.add(key, feature.dataType(), shape);
    feature.read(ids, rows);
    String seedType = batch.itemTypes().getFirst();
    if (key.equals(FeatureKey.node(seedType, "y")) && batch.columnNames(seedType).contains("y")) {
      rows.segment().copyFrom(batch.column("y").segment()); // The seeds come first.
    }
  }

  private static void countHops(List<Block> hops, Parcel parcel) {
    Block seeds = hops.getFirst();
    for (String type : seeds.nodeTypes()) {
      LongStream totals =
          LongStream.concat(
              LongStream.of(seeds.destinations(type).rows()),
              hops.stream().mapToLong(hop -> hop.sources(type).rows()));
      parcel.addCounts(FeatureKey.node(type, "num_sampled_nodes"), increments(totals));
    }
    for (Edges edges : seeds.allEdges()) {
      String type = edges.type().name();
      LongStream totals = hops.stream().mapToLong(hop -> hop.edges(type).count());
      parcel.addCounts(FeatureKey.edge(type, "num_sampled_edges"), increments(totals));
    }
  }

  private static long[] increments(LongStream totals) {
    long[] values = totals.toArray();
    for (int i = values.length - 1; i > 0; i--) {
      values[i] -= values[i - 1];
    }
    return values;
  }
}
