package io.graphflux.cli;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.training.Checkpoint;
import io.graphflux.training.Model;

/** The rows of a model that was trained on each seed's past, sampled as in its training. */
record PastRows(TrainingData loaded, Model model, Checkpoint saved) {
  /** A row for each of {@code nodes}, which are of one type. */
  Tensor of(ItemSet nodes, boolean predictions, long seed, Lease lease) {
    int batchSize = saved.setting("--batch-size").map(Integer::valueOf).orElse(1024);
    Items items = Items.of(nodes).seed(seed).batches(batchSize);
    Stage<SeedBatch, SampledBatch> sample = Stages.sampleNeighbors(loaded.graph(), fanouts());
    Stage<SeedBatch, MiniBatch> loader =
        loaded.placement().loader(sample, Stages.fetchFeatures(loaded.features(), model.inputs()));
    Tensor table = Tensor.ofFloats();
    try (Batches<MiniBatch> batches = Batches.of(items.epoch(0).transform(loader))) {
      for (MiniBatch batch : batches) {
        Tensor rows =
            Checks.only(
                "node type", (predictions ? model.predict(batch) : model.embed(batch)).values());
        if (table.rows() == 0) {
          table = lease.allocate(Device.cpu(), DataType.FLOAT32, nodes.size(), rows.columns());
        }
        table
            .slice(batch.position().index() * batchSize, rows.rows())
            .segment()
            .copyFrom(rows.segment());
      }
    }
    return table;
  }

  private Fanouts fanouts() {
    String listed = saved.setting("fanouts").orElse(null);
    if (listed == null) {
      throw Checks.refuse(
          "the checkpoint %s was not trained with one fanout per layer; embed in Java, with its own stages",
          saved.path());
    }
    return SamplingOptions.fanouts(listed);
  }
}
