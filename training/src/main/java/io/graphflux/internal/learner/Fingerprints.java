package io.graphflux.internal.learner;

import io.graphflux.batch.Block;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.fit.CheckpointFile;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Digests;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.TaskSets;
import io.graphflux.internal.visibility.TrainingChecks;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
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
    Map<String, String> all = new LinkedHashMap<>(model.experience().meaning());
    all.put(TIMES, experience.isTimed() ? PAST : "all");
    all.put("training items", of(items));
    TaskSets task = Sight.stated(items).task();
    if (task != null) {
      all.put("validation items", of(task.set(1)));
      all.put("test items", of(task.set(2)));
    }
    all.put("edges", of(CscGraph.of(experience.graph()).host()));
    experience.features().forEach((key, feature) -> all.put("values of the " + key, of(feature)));
    return all;
  }

  /**
   * Of a loader, which is any function: its stages as they name themselves, and its first batch,
   * after what {@code ofData} gives.
   */
  public static Map<String, String> of(
      Items items,
      Stage<SeedBatch, MiniBatch> loader,
      Function<MiniBatch, Map<String, String>> ofData) {
    Map<String, String> all = new LinkedHashMap<>();
    try (Batches<MiniBatch> batches = Batches.of(items.epoch(0).take(1).transform(loader))) {
      for (MiniBatch batch : batches) {
        all.putAll(ofData.apply(batch));
        all.put("batches", items.toString());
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
    List<Tensor> columns = new ArrayList<>();
    items.types().forEach(type -> columns.addAll(items.columns(type).values()));
    return items.size() + " with " + checksum(columns);
  }

  private static String of(Feature feature) {
    long most = MOST_FEATURE_BYTES / Math.max(1, FeatureRows.bytesPerRow(feature));
    int[] rows = TrainingChecks.spreadOver(feature.rows(), (int) Math.max(1, most));
    return checksum(List.of(FeatureRows.read(feature, rows)));
  }

  private static String of(CscGraph graph) {
    if (graph.stored() != null) {
      return graph.edgeCount() + " with " + checksum(List.of());
    }
    List<Tensor> tables = new ArrayList<>();
    graph.attributes().forEach(key -> tables.add(graph.table(key)));
    for (EdgeType type : graph.edgeTypes()) {
      Adjacency edges = graph.adjacency(type.name());
      tables.addAll(List.of(edges.indptr(), edges.indices()));
    }
    return graph.edgeCount() + " with " + checksum(tables);
  }

  private static List<Tensor> tensors(MiniBatch batch) {
    List<Tensor> all = new ArrayList<>();
    for (String type : batch.itemTypes()) {
      new TreeSet<>(batch.columnNames(type)).forEach(name -> all.add(batch.column(type, name)));
    }
    for (Block block : batch.blocks()) {
      block.nodeTypes().forEach(type -> all.add(block.sources(type)));
      block.allEdges().forEach(edges -> all.addAll(List.of(edges.indptr(), edges.indices())));
    }
    for (FeatureKey key : batch.featureKeys()) {
      if (key.domain() == FeatureKey.Domain.NODE) {
        all.add(batch.nodeFeature(key.type(), key.name()));
      }
    }
    return all;
  }

  private static String checksum(List<Tensor> tensors) {
    CRC32C checksum = new CRC32C();
    tensors.forEach(tensor -> Digests.forEachChunk(tensor, checksum::update));
    return "checksum " + Long.toHexString(checksum.getValue());
  }
}
