package io.graphflux.training;

import io.graphflux.batch.Block;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Digests;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.TaskSets;
import io.graphflux.internal.visibility.Times;
import io.graphflux.internal.visibility.TrainingChecks;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Temporal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Short texts that tell one run's data and batches from another's. Checkpoints store them, so what
 * goes into each must stay as it is. They do not depend on the device, the storage or the threads.
 */
final class Fingerprints {
  static final String TASK = "tasks";
  static final String FANOUTS = "fanouts";
  static final String TIMES = "times";
  static final String PAST = "each seed's past";
  static final String TIME = "time attributes";
  static final String WINDOW = "time windows";
  static final String EQUAL = "use of equal times";
  static final String LATEST = "use of the latest edges";
  static final String END = "last times";
  static final List<String> OF_TIMES = List.of(TIMES, TIME, WINDOW, EQUAL, LATEST, END);

  /** How a trail words fanouts that are the same for all edge types. */
  private static final Pattern PLAIN_FANOUTS =
      Pattern.compile("sampleNeighbors\\(fromSeeds\\[([-\\d, ]+)], ");

  /** Reading a feature that is on a disk or a server whole could take longer than the run. */
  private static final int MOST_FEATURE_BYTES = 64 << 20;

  private Fingerprints() {}

  /** Of a model that is about to train on {@code items}: its meaning, graph, features and sets. */
  static Map<String, String> of(Experience model, ItemSet items, Graph graph) {
    Map<String, String> all = new LinkedHashMap<>(model.meaning());
    all.putAll(of(items, graph));
    model.features().forEach((key, feature) -> all.put("values of the " + key, of(feature)));
    all.putAll(model.times());
    return all;
  }

  /** Of the bound that training seeds are under, if any. */
  static Map<String, String> ofTimes(@Nullable Temporal time, Graph graph) {
    Map<String, String> all = new LinkedHashMap<>(Map.of(TIMES, time == null ? "all" : PAST));
    if (time != null) {
      all.put(TIME, time.attribute());
      all.put(WINDOW, Long.toString(time.length()));
      all.put(EQUAL, Boolean.toString(time.includesEqual()));
      all.put(LATEST, Boolean.toString(time.latest()));
      all.put(END, Long.toString(Times.of(CscGraph.of(graph).host(), time).end()));
    }
    return all;
  }

  /**
   * Of a run on a loader, which is any function: its data, its stages as they name themselves, and
   * its first batch. Those of replicas are the same on every rank, and wherever the data is.
   */
  static Map<String, String> of(Trainable model, Items own, Stage<SeedBatch, MiniBatch> loader) {
    Items items = model instanceof Model ours && ours.replicas != null ? own.shard(0, 1) : own;
    Map<String, String> all = new LinkedHashMap<>();
    try (Batches<MiniBatch> batches = Batches.of(items.epoch(0).take(1).transform(loader))) {
      for (MiniBatch batch : batches) {
        all.putAll(ofData(model, batch));
        all.put("batches", items.toString());
        String stages = Trail.of(batch).steps().toString();
        all.put("stages", stages);
        Matcher fanouts = PLAIN_FANOUTS.matcher(stages);
        if (fanouts.find()) {
          all.put(FANOUTS, String.join(",", List.of(fanouts.group(1).split(", ", -1)).reversed()));
        }
        all.put("contents of the first batch", checksum(tensors(batch)));
      }
    }
    return all;
  }

  private static Map<String, String> ofData(Trainable model, MiniBatch first) {
    ItemSet items = (ItemSet) Trail.of(first).source();
    if (!(model instanceof Model ours)) {
      return of(items, CscGraph.of(Experience.graphOf(first)).whole());
    }
    if (ours.replicas != null) {
      return ours.experience.meaning();
    }
    ours.experience.willTrainOn(first);
    return of(
        ours.experience,
        items,
        ours.experience.graphOr(CscGraph.of(Experience.graphOf(first)).whole()));
  }

  private static Map<String, String> of(ItemSet items, Graph graph) {
    Map<String, String> all = new LinkedHashMap<>();
    all.put("training items", of(items));
    TaskSets task = Sight.stated(items).task();
    if (task != null) {
      all.put("validation items", of(task.set(1)));
      all.put("test items", of(task.set(2)));
      all.put(TASK, task.data().name());
    }
    all.put("edges", of(CscGraph.of(graph).host()));
    return all;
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
