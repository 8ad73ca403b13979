package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Task;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.fit.CheckpointFile;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.Times;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The rows of a model that was trained on each seed's past, sampled as in its training. In a node
 * task a node with a time is seen at that time; any other is seen just after the graph's last
 * event.
 */
record PastRows(
    TrainingData loaded, Model model, FeatureStore features, Temporal time, CheckpointFile saved) {
  Feature of(String type, boolean predictions, CommonOptions common, Lease lease) {
    int count = loaded.graph().nodeCount(type);
    Tensor all = Tensor.of(IntStream.range(0, count).toArray());
    ItemSet nodes = ItemSet.builder().add(type, Map.of("seeds", all)).build();
    nodes =
        nodes.withColumn("timestamp", times(type, count)).with(loaded.task().train().visibility());
    int batchSize = Integer.parseInt(flag("--batch-size"));
    Items items = Items.of(nodes.withTimes(time)).seed(common.seed()).batches(batchSize);
    Stage<SeedBatch, SampledBatch> sample = Stages.sampleNeighbors(loaded.graph(), fanouts());
    Stage<SeedBatch, MiniBatch> loader =
        loaded.placement().loader(sample, Stages.fetchFeatures(features, model.inputs()));
    TensorLease owner = TensorLease.of(lease);
    Tensor table = Tensor.ofFloats();
    try (Batches<MiniBatch> batches = Batches.of(items.epoch(0).transform(loader))) {
      for (MiniBatch batch : batches) {
        Tensor rows =
            requireNonNull((predictions ? model.predict(batch) : model.embed(batch)).get(type));
        if (table.rows() == 0) {
          table = owner.allocateTable(Device.cpu(), DataType.FLOAT32, count, rows.columns());
        }
        long first = batch.position().index() * batchSize;
        DenseTensor.of(table).slice(first, rows.rows()).copyFrom(rows);
      }
    }
    return Feature.of(table);
  }

  private Tensor times(String type, int count) {
    Times graph = Times.of(CscGraph.of(loaded.graph()).host(), time);
    Task task = loaded.task();
    long end = graph.end();
    boolean own = !task.isLink() && graph.table(FeatureKey.Domain.NODE, type) != null;
    long[] times = LongStream.range(0, count).map(own ? graph.ofNodes(type) : _ -> end).toArray();
    for (ItemSet items : List.of(task.train(), task.validation(), task.test())) {
      if (!task.isLink() && items.types().contains(type)) {
        Tensor listed = Times.column(items.columns(type), time.attribute()).orElse(null);
        for (long row = 0; listed != null && row < listed.rows(); row++) {
          times[(int) items.column(type, "seeds").getLong(row, 0)] = listed.getLong(row, 0);
        }
      }
    }
    return Tensor.ofLongs(times);
  }

  /** Release 0.1.0 saved only the flag, which may be the default that times had replaced. */
  private Fanouts fanouts() {
    Optional<String> exact =
        saved.fingerprint(SampledJob.FANOUTS).filter(text -> !text.contains("..."));
    Fanouts listed = SamplingOptions.fanouts(exact.orElse(flag("--fanout")));
    int layers = Integer.parseInt(flag("--layers"));
    return listed.layers() == layers
        ? listed
        : Fanouts.fromInput(IntStream.range(0, layers).map(_ -> layers == 2 ? 5 : 10).toArray());
  }

  private String flag(String name) {
    return Checks.known("setting in the checkpoint named", name, saved.settings());
  }
}
