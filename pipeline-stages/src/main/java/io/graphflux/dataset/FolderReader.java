package io.graphflux.dataset;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.files.NpyFile;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.csc.CscCache;
import io.graphflux.internal.csc.EdgeFile;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Lazy;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.store.DiskFeature;
import io.graphflux.internal.store.FileFeature;
import io.graphflux.internal.store.OverlayFeature;
import io.graphflux.internal.visibility.TaskData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Opens a data set's folder. Cheap checks come first, so that a fault is found before a long build.
 */
record FolderReader(
    Metadata metadata, DatasetOptions options, TensorLease lease, List<String> warnings) {
  static Contents read(Path folder, DatasetOptions options, TensorLease lease) {
    Metadata metadata = Metadata.read(folder);
    List<String> warnings = new ArrayList<>(metadata.warnings());
    return new FolderReader(metadata, options, lease, warnings).read(options.cache(folder));
  }

  /** Refuses what opening would, but builds and loads nothing. */
  static void check(Path folder) throws IOException {
    Metadata metadata = Metadata.read(folder);
    Map<String, Long> edgeCounts = new LinkedHashMap<>();
    for (EdgeFile edges : metadata.edges()) {
      edgeCounts.put(edges.type(), edges.checkedCount());
    }
    try (TensorLease lease = new TensorLease()) {
      FolderReader reader =
          new FolderReader(metadata, DatasetOptions.defaults(), lease, new ArrayList<>());
      requireRows(reader.open(metadata.features()), FeatureKey.Domain.EDGE, edgeCounts);
      requireRows(reader.open(metadata.attributes()), FeatureKey.Domain.EDGE, edgeCounts);
      List<TaskData> _ = reader.tasks();
      Map<String, IdTable> _ = IdTable.open(metadata, lease);
    }
  }

  private List<TaskData> tasks() {
    return metadata.tasks().stream()
        .map(task -> TaskLoader.open(task, metadata.nodeCounts(), lease, warnings))
        .toList();
  }

  private Contents read(CscCache cache) {
    Map<FeatureKey, NpyFile> featureFiles = open(metadata.features());
    Map<FeatureKey, NpyFile> attributeFiles = open(metadata.attributes());
    List<TaskData> tasks = tasks();

    Map<String, Adjacency> adjacencies = new LinkedHashMap<>();
    for (EdgeFile edges : metadata.edges()) {
      Adjacency adjacency = cache.open(edges, options.graphMapped, lease);
      adjacencies.put(edges.type(), adjacency);
      if (adjacency.edgeCount() == 0) {
        warnings.add(edges.path() + " lists no edges");
      }
    }
    Map<String, Long> edgeCounts = Ordered.mapValues(adjacencies, Adjacency::edgeCount);
    requireRows(featureFiles, FeatureKey.Domain.EDGE, edgeCounts);
    requireRows(attributeFiles, FeatureKey.Domain.EDGE, edgeCounts);

    FeatureStore features = FeatureStore.empty();
    for (Map.Entry<FeatureKey, NpyFile> entry : featureFiles.entrySet()) {
      boolean inMemory = requireNonNull(metadata.features().get(entry.getKey())).inMemory();
      features =
          features.with(entry.getKey(), feature(entry.getValue(), options.storage(inMemory)));
    }
    // Samplers read an attribute once, to lay it out beside the edges, so mapping serves best.
    Map<FeatureKey, Tensor> attributes =
        Ordered.mapValues(attributeFiles, file -> file.view(lease));
    CscGraph graph = new CscGraph(metadata.nodeCounts(), adjacencies, attributes, lease);
    Map<FeatureKey, List<String>> columnNames = new LinkedHashMap<>();
    metadata.features().forEach((key, entry) -> columnNames.put(key, entry.columns()));
    columnNames.values().removeIf(List::isEmpty);
    return new Contents(
        metadata.name(),
        graph,
        features,
        columnNames,
        tasks,
        IdTable.open(metadata, lease),
        List.copyOf(warnings),
        metadata.files(),
        metadata.position(),
        lease);
  }

  private Map<FeatureKey, NpyFile> open(Map<FeatureKey, Metadata.ArrayEntry> entries) {
    Map<FeatureKey, NpyFile> files = Ordered.mapValues(entries, Metadata.ArrayEntry::open);
    files.values().forEach(NpyFile::width);
    requireRows(files, FeatureKey.Domain.NODE, metadata.nodeCounts());
    return files;
  }

  private Feature feature(NpyFile file, DatasetOptions.Storage wanted) {
    boolean loaded = wanted == DatasetOptions.Storage.MEMORY || !file.isMappable();
    if (loaded && wanted != DatasetOptions.Storage.MEMORY) {
      warnings.add(
          file.path()
              + " cannot stay on disk and is loaded instead; save it in C order, in this machine's"
              + " byte order and with a signed or float type");
    }
    TensorLease owner = lease;
    Supplier<Feature> open =
        () ->
            loaded
                ? Feature.of(file.load(owner))
                : new OverlayFeature(
                    wanted == DatasetOptions.Storage.DISK
                        ? DiskFeature.open(file, owner)
                        : Feature.of(file.view(owner)));
    return new FileFeature(file, new Lazy<>(owner, open));
  }

  private static void requireRows(
      Map<FeatureKey, NpyFile> files,
      FeatureKey.Domain domain,
      Map<String, ? extends Number> counts) {
    files.forEach(
        (key, file) -> {
          if (key.domain() == domain) {
            Number count = counts.get(key.type());
            if (count == null) {
              String fault =
                  Checks.unknown(domain + " type", key.type(), counts.keySet()).getMessage();
              throw Checks.refuse("%s: %s", file.path(), fault);
            }
            if (file.rows() != count.longValue()) {
              throw Checks.refuse(
                  "%s: %s has %d rows but the graph has %s %ss%s; store one row per %s",
                  file.path(), key, file.rows(), count, domain, Checks.ofType(key.type()), domain);
            }
          }
        });
  }
}
