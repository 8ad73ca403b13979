package io.graphflux.training;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.BatchPosition;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.inference.Inference;
import io.graphflux.internal.inference.Table;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.items.Visibility;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.ItemsOnGraph;
import io.graphflux.stages.Prefetch;
import io.graphflux.stages.Stages;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A model's rows for many nodes or graphs. They come layer by layer over all edges, or from batches
 * like those of training, where the whole graph would not stand for those.
 */
record Predictor(Model model, Graph graph, FeatureStore features) {
  private static final int BATCH = 256;

  /**
   * {@code items} are null for all nodes. The results are on {@code device}, owned by {@code
   * lease}.
   */
  Map<String, Feature> rows(
      @Nullable ItemSet items, boolean embeddings, Device device, Lease lease) {
    try (Lease version = Lease.open()) {
      Predictor now =
          new Predictor(model, graph.snapshot(version), model.inputs.snapshot(features, version));
      boolean own =
          items != null && (model.experience.isTimed() || items.visibility().time() != null);
      if (!own
          && !(model.objective instanceof Objective.Graphs)
          && !Sampling.areAroundSeeds(model.experience.draws())) {
        return now.layerwise(items, embeddings, device, TensorLease.of(lease));
      }
      ItemSet seeds = items == null ? now.allNodes(Map.of()) : items;
      return now.sampled(seeds, embeddings, device, TensorLease.of(lease));
    }
  }

  /** Sampling and fetch as in training, with the copies that the devices need. */
  Stage<SeedBatch, MiniBatch> loader(@Nullable Temporal time, Fanouts fanouts) {
    Device device = model.parameters().device();
    List<FeatureKey> keys = model.inputs();
    Device place = keys.isEmpty() ? device : features.get(keys.getFirst()).device();
    return Stages.<SeedBatch>copyTo(FeatureRows.readerOf(graph.device(), device))
        .then(model.sampling().forPredictions(time, fanouts).stage(graph))
        .then(Stages.<SampledBatch>copyTo(FeatureRows.readerOf(place, device)))
        .then(Stages.fetchFeatures(features, keys))
        .then(Stages.copyTo(device));
  }

  /** The tables of layer-wise inference, yet to be computed. */
  Map<String, Table> plan(boolean embeddings) {
    boolean passesOn = Head.passesOn(model.objective);
    Map<String, Table> rows =
        model.network.plan(model.inputs.tables(graph, features), features, embeddings && passesOn);
    if (embeddings || !passesOn || !model.objective.isRegression()) {
      return rows;
    }
    return Ordered.mapValues(rows, table -> table.then(model.criterion::predictions));
  }

  /** With times, all rows are those at the time of the first of the links. */
  Retrieval retrieve(ItemSet links, int k) {
    if (!model.head.isDot() || model.objective.isRegression()) {
      throw Checks.refuse(
          "only a model that predicts whether links exist, by the dot product, can rank all destinations; build it with Decoder.DOT, or train with --decoder dot");
    }
    Retrieval result = Retrieval.top(k);
    if (links.size() == 0) {
      return result;
    }
    ItemSet nodes = null;
    if (model.experience.isTimed()) {
      Temporal time = requireNonNull(bound(links));
      ItemsOnGraph timed = new ItemsOnGraph(links.withTimes(time), graph);
      long first =
          links.types().stream()
              .flatMap(type -> timed.times(type).stream())
              .flatMapToLong(times -> LongStream.of(times.toLongArray()))
              .min()
              .orElseThrow(
                  () ->
                      Checks.refuse(
                          "the model was trained on each seed's past, and these links have no times; give them a column \"timestamp\""));
      nodes = allNodes(Map.of("timestamp", first)).with(links.visibility()).withTimes(time);
    }
    try (Lease lease = Lease.open()) {
      Map<String, Feature> rows = rows(nodes, true, Device.cpu(), lease);
      return model.call(
          () -> result.add(graph, links, type -> Checks.known("node type", type, rows)));
    }
  }

  private Map<String, Feature> layerwise(
      @Nullable ItemSet nodes, boolean embeddings, Device device, TensorLease lease) {
    Graph visible = model.experience.visiblePartOf(graph);
    Map<String, Table> results =
        new LinkedHashMap<>(new Predictor(model, visible, features).plan(embeddings));
    Map<String, Tensor> wanted = new HashMap<>();
    if (nodes != null) {
      nodes.types().forEach(type -> wanted.put(type, Inputs.nodes(nodes, type, graph)));
      results.keySet().retainAll(wanted.keySet());
    }
    model.experience.requireFinite(graph, features);
    try (Inference inference = new Inference(visible, model.parameters().device(), device)) {
      return model.call(() -> inference.run(results, wanted, lease, model.progress));
    }
  }

  private Map<String, Feature> sampled(
      ItemSet items, boolean embeddings, Device device, TensorLease lease) {
    boolean hidden = embeddings || model.objective.isForLinks();
    Map<String, Tensor> tables = new LinkedHashMap<>();
    Map<String, Long> filled = new HashMap<>();
    Items all = model.itemsOf(items, graph).batches(BATCH);
    Stage<MiniBatch, MiniBatch> ahead = Stages.prefetch(Prefetch.of(2).workers(1));
    try (Batches<MiniBatch> batches =
        Batches.of(
            all.epoch(0).transform(loader(bound(items), model.sampling().fanouts()).then(ahead)))) {
      for (MiniBatch batch : batches) {
        (hidden ? model.embed(batch) : model.predict(batch))
            .forEach(
                (type, rows) -> {
                  Tensor table =
                      tables.computeIfAbsent(
                          type,
                          _ ->
                              lease.allocateTable(
                                  device, DataType.FLOAT32, items.size(type), rows.columns()));
                  long end = filled.merge(type, rows.rows(), Long::sum);
                  DenseTensor.of(table.slice(end - rows.rows(), rows.rows())).copyFrom(rows);
                });
        BatchPosition at = batch.position();
        model.progress.accept((at.index() + 1.0) / (double) at.batchesPerEpoch());
      }
    }
    return Ordered.mapValues(tables, Feature::of);
  }

  /** What the items state comes before the bound of training. */
  private @Nullable Temporal bound(ItemSet items) {
    Visibility stated = items.visibility();
    return stated.time() != null || stated.ignoresTimes()
        ? stated.time()
        : model.sampling().sampler().time();
  }

  /** Every node, with one value in each of these columns. */
  private ItemSet allNodes(Map<String, Long> columns) {
    if (model.objective instanceof Objective.Graphs) {
      throw Checks.refuse("the model predicts for whole graphs; give the item set of those graphs");
    }
    ItemSet.Builder all = ItemSet.builder();
    for (String type : graph.nodeTypes()) {
      int count = graph.nodeCount(type);
      Map<String, Tensor> own =
          Ordered.mapValues(
              columns,
              value -> Tensor.ofLongs(LongStream.range(0, count).map(_ -> value).toArray()));
      all.add(type, Ordered.with(own, "seeds", Tensor.of(IntStream.range(0, count).toArray())));
    }
    return all.build();
  }
}
