package io.graphflux.cli;

import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.DatasetOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say where a data set is, and how it is held. */
class OpenOptions {
  /** The name under which commands take the generated graph. */
  static final String BUILT_IN = "communities";

  private static final int BUILT_IN_NODES = 10_000;

  @Option(
      names = "--feature-storage",
      paramLabel = "WHERE",
      description = "listed (default: as metadata.yaml says), memory, mapped or disk.")
  private DatasetOptions.Storage storage = DatasetOptions.Storage.LISTED;

  @Option(names = "--map-graph", description = "Leave the graph on disk, mapped.")
  private boolean mapGraph;

  @Option(
      names = "--build-memory",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      description = "Memory for building the graph's cache (default: 1G).")
  private @Nullable Long buildMemory;

  @Option(
      names = "--graph-cache",
      paramLabel = "DIR",
      description = "Keep the graph's cache here, not in the data set's folder.")
  private @Nullable Path graphCache;

  @Mixin private DownloadOptions downloads = new DownloadOptions();

  /**
   * The folder, or the generated graph if it is null or the built-in name. The caller closes it.
   */
  Dataset open(@Nullable Path folder) {
    if (folder == null || (folder.toString().equals(BUILT_IN) && !Files.exists(folder))) {
      return CommunityGraph.of(BUILT_IN_NODES).generate();
    }
    DatasetOptions options = DatasetOptions.defaults().features(storage);
    options = mapGraph ? options.mapGraph() : options;
    options = buildMemory == null ? options : options.buildMemory(buildMemory);
    return Dataset.open(
        downloads.resolve(folder), graphCache == null ? options : options.cacheFolder(graphCache));
  }

  /**
   * As {@link #open}, for reading each feature once: nothing is loaded unless a flag asks for it.
   */
  Dataset openForOnePass(Path folder) {
    mapFeatures();
    mapGraph = true;
    return open(folder);
  }

  void mapFeatures() {
    storage = storage == DatasetOptions.Storage.LISTED ? DatasetOptions.Storage.MAPPED : storage;
  }

  boolean leavesFeaturesOnDisk() {
    return storage == DatasetOptions.Storage.MAPPED || storage == DatasetOptions.Storage.DISK;
  }
}
