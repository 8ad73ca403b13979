package io.graphflux.internal.learner;

import io.graphflux.batch.Batch;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.history.HistoryStages;
import io.graphflux.internal.fit.PartPlan;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.items.Visibility;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import java.util.Map;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/** Makes batches of parts on the model's device. It owns no memory. */
final class PartLoader {
  private final PartPlan plan;
  private final Device device;
  private final Items parts;
  private final Stage<SeedBatch, SampledBatch> withHalo;
  private final Stage<SeedBatch, SampledBatch> alone;

  PartLoader(Graph graph, PartPlan plan, Device device) {
    this.plan = plan;
    this.device = device;
    Tensor numbers = Tensor.of(IntStream.range(0, plan.partition().partCount()).toArray());
    ItemSet all =
        ItemSet.builder().add(graph.nodeTypes().getFirst(), Map.of("seeds", numbers)).build();
    parts = Items.of(all.with(Visibility.all()));
    Stage<SeedBatch, SeedBatch> nodes =
        HistoryStages.expandParts(plan.partition()).then(copyToReaderOf(graph.device()));
    withHalo = nodes.then(Stages.inSubgraph(graph));
    alone = nodes.then(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(0)));
  }

  /** The parts of one epoch, shuffled, with their halo and features. */
  Batches<MiniBatch> training(int epoch, FeatureStore features) {
    return load(
        parts.shuffle(plan.seed()).batches(plan.partsPerBatch()).epoch(epoch).transform(withHalo),
        features);
  }

  /** All nodes with their features, and no edges. */
  Batches<MiniBatch> nodes(FeatureStore features) {
    return load(inference().epoch(0).transform(alone), features);
  }

  /** All nodes with their halo, and no features. */
  Batches<MiniBatch> edges() {
    return load(inference().epoch(0).transform(withHalo), FeatureStore.empty());
  }

  boolean infersInOneBatch() {
    return inference().batchCount() == 1;
  }

  /** Inference keeps no gradients, so twice the parts fit in the memory of a training step. */
  private Items inference() {
    return parts.batches((int) Math.min(2L * plan.partsPerBatch(), Integer.MAX_VALUE));
  }

  private Batches<MiniBatch> load(Flux<SampledBatch> subgraphs, FeatureStore features) {
    Device place =
        features.keys().stream().map(key -> features.get(key).device()).findFirst().orElse(device);
    return Batches.of(
        subgraphs
            .transform(this.<SampledBatch>copyToReaderOf(place))
            .transform(Stages.fetchFeatures(features, features.keys()))
            .transform(Stages.<MiniBatch>copyTo(device))
            .transform(plan.prefetch()));
  }

  private <B extends Batch> Stage<B, B> copyToReaderOf(Device place) {
    return Stages.copyTo(FeatureRows.readerOf(place, device));
  }
}
