package io.graphflux.internal.fit;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.autograd.Digests;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.learner.Experience;
import io.graphflux.internal.learner.Learner;
import io.graphflux.internal.store.FeatureRows;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.TaskSets;
import io.graphflux.internal.visibility.TrainingChecks;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Short texts that tell one run's data and batches from another's. Checkpoints store them, so what
 * goes into each must stay as it is. They do not depend on the device, the storage or the threads.
 */
public final class Fingerprints {
  private static final String TIMES = "times";
  private static final String PAST = "each seed's past";

  /** Reading a feature that is on a disk or a server whole could take longer than the run. */
  private static final int MOST_FEATURE_BYTES = 64 << 20;

  private Fingerprints() {}

  /** Of a model that is about to train on {@code items}: its meaning, graph, features and sets. */
  public static Map<String, String> of(Learner model, ItemSet items) {
    Experience experience = model.experience();
    Map<String, String> all = new LinkedHashMap<>(model.meaning());
    all.put(TIMES, experience.isTimed() ? PAST : "all");
    all.put("training items", of(items));
    TaskSets task = ((Sight) items.visibility()).task();
    if (task != null) {
      all.put("validation items", of(task.set(1)));
      all.put("test items", of(task.set(2)));
    }
    all.put("edges", of(CscGraph.of(experience.graph()).host()));
    experience
        .features()
        .forEach(
            (key, feature) -> {
              int[] rows =
                  TrainingChecks.spreadOver(
                      feature.rows(),
                      (int)
                          Math.max(
                              1,
                              MOST_FEATURE_BYTES / Math.max(1, FeatureRows.bytesPerRow(feature))));
              all.put(
                  "values of the " + key,
                  checksum(Stream.of(FeatureStore.empty().with(key, feature).read(key, rows))));
            });
    return all;
  }

  /**
   * Of a loader, which is any function: its stages as they name themselves, and its first batch.
   */
  public static Map<String, String> of(
      Items items, Stage<SeedBatch, MiniBatch> loader, Consumer<MiniBatch> reader) {
    Map<String, String> all = new LinkedHashMap<>(Map.of("batches", items.toString()));
    try (Batches<MiniBatch> batches = Batches.of(items.epoch(0).take(1).transform(loader))) {
      for (MiniBatch batch : batches) {
        reader.accept(batch);
        all.put("stages", Trail.of(batch).steps().toString());
        all.put("contents of the first batch", checksum(tensors(batch)));
      }
    }
    return all;
  }

  /** Whether each seed saw only its past, if the checkpoint says. */
  public static Optional<Boolean> wasTimed(CheckpointFile file) {
    return file.fingerprint(TIMES).map(PAST::equals);
  }

  private static String of(ItemSet items) {
    return items.size()
        + " with "
        + checksum(items.types().stream().flatMap(type -> items.columns(type).values().stream()));
  }

  private static String of(CscGraph graph) {
    Stream<Tensor> edges =
        graph.remote() != null
            ? Stream.of()
            : graph.edgeTypes().stream()
                .map(type -> graph.adjacency(type.name()))
                .flatMap(adjacency -> Stream.of(adjacency.indptr(), adjacency.indices()));
    return graph.edgeCount()
        + " with "
        + checksum(Stream.concat(edges, graph.attributes().values().stream()));
  }

  private static Stream<Tensor> tensors(MiniBatch batch) {
    return Stream.of(
            batch.itemTypes().stream()
                .flatMap(
                    type ->
                        batch.columnNames(type).stream()
                            .sorted()
                            .map(name -> batch.column(type, name))),
            batch.blocks().getFirst().nodeTypes().stream().map(batch::inputNodes),
            batch.blocks().stream()
                .flatMap(block -> block.allEdges().stream())
                .flatMap(edges -> Stream.of(edges.indptr(), edges.indices())),
            batch.featureKeys().stream()
                .filter(key -> key.domain() == FeatureKey.Domain.NODE)
                .map(key -> batch.nodeFeature(key.type(), key.name())))
        .flatMap(tensors -> tensors);
  }

  private static String checksum(Stream<Tensor> tensors) {
    CRC32C checksum = new CRC32C();
    tensors.forEach(tensor -> Digests.forEachChunk(tensor, checksum::update));
    return "checksum " + Long.toHexString(checksum.getValue());
  }
}
