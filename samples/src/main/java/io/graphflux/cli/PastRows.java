package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Task;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.Checks;
import io.graphflux.internal.fit.CheckpointFile;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.sampling.TemporalOptions;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.Times;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/**
 * The rows of a model that was trained on each seed's past, sampled as in its training. In a node
 * task a node with a time is seen at that time; any other is seen just after the graph's last
 * event.
 */
record PastRows(
    Workbench bench,
    Model model,
    FeatureStore features,
    TemporalOptions time,
    CheckpointFile saved) {
  Feature of(String type, boolean predictions, CommonOptions common, Lease lease) {
    int count = bench.graph().nodeCount(type);
    Map<String, Tensor> columns =
        Map.of(
            "seeds",
            Tensor.of(IntStream.range(0, count).toArray()),
            "timestamp",
            times(type, count));
    ItemSet nodes =
        ItemSet.builder()
            .add(type, columns)
            .build()
            .with(bench.task().train().visibility())
            .withTimes(time);
    int batchSize = Integer.parseInt(flag("--batch-size"));
    Flux<MiniBatch> pipeline =
        Items.of(nodes)
            .seed(common.seed())
            .batches(batchSize)
            .epoch(0)
            .transform(
                bench
                    .placement()
                    .loader(
                        Stages.sampleNeighbors(bench.graph(), fanouts()),
                        Stages.fetchFeatures(features, model.inputs())));
    Tensor table = Tensor.ofFloats();
    try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
      for (MiniBatch batch : batches) {
        Tensor rows =
            requireNonNull((predictions ? model.predict(batch) : model.embed(batch)).get(type));
        if (table.rows() == 0) {
          table =
              TensorLease.of(lease)
                  .allocateTable(Device.cpu(), DataType.FLOAT32, count, rows.columns());
        }
        DenseTensor.of(table)
            .slice(batch.position().index() * batchSize, rows.rows())
            .copyFrom(rows);
      }
    }
    return Feature.of(table);
  }

  private Tensor times(String type, int count) {
    CscGraph graph = Sight.OWN.withTime(time).graph(CscGraph.of(bench.graph()).host());
    Task task = bench.task();
    FeatureKey own = FeatureKey.node(type, time.attribute());
    long[] times = new long[count];
    Arrays.fill(times, Times.end(graph, time.attribute()));
    if (!task.isLink() && graph.attributes().containsKey(own)) {
      Arrays.setAll(times, Times.reader(graph, own)::applyAsLong);
    }
    for (ItemSet items : List.of(task.train(), task.validation(), task.test())) {
      if (!task.isLink() && items.types().contains(type)) {
        int[] nodes = items.column(type, "seeds").toIntArray();
        Times.column(items.columns(type), time.attribute())
            .ifPresent(
                listed ->
                    IntStream.range(0, nodes.length)
                        .forEach(row -> times[nodes[row]] = listed.getLong(row, 0)));
      }
    }
    return Tensor.ofLongs(times);
  }

  /** Release 0.1.0 saved only the flag, which may be the default that times had replaced. */
  private Fanouts fanouts() {
    Fanouts listed =
        SamplingOptions.fanouts(
            saved
                .fingerprint(SampledJob.FANOUTS)
                .filter(text -> !text.contains("..."))
                .orElse(flag("--fanout")));
    int layers = Integer.parseInt(flag("--layers"));
    return listed.layers() == layers
        ? listed
        : Fanouts.fromInput(IntStream.range(0, layers).map(_ -> layers == 2 ? 5 : 10).toArray());
  }

  private String flag(String name) {
    return Checks.known("setting in the checkpoint named", name, saved.settings());
  }
}
