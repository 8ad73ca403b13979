package io.graphflux.dataset;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.graphflux.internal.csc.CscCache;
import io.graphflux.internal.csc.CscWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** How {@link Dataset#open(Path, DatasetOptions)} holds a data set. Immutable. */
public final class DatasetOptions {
  /** Where a feature's rows are. */
  public enum Storage {
    /** As each feature's {@code in_memory} says: {@link #MEMORY} or {@link #MAPPED}. */
    LISTED,
    /** Loaded on first use. The fastest, if it fits. */
    MEMORY,
    /** Mapped: the system keeps what fits in its page cache. */
    MAPPED,
    /**
     * Read from the file for every request, past the page cache. For tables far larger than memory.
     */
    DISK
  }

  private final Storage features;
  final boolean graphMapped;
  private final long buildMemory;
  private final Optional<Path> cacheFolder;

  private DatasetOptions(
      Storage features, boolean graphMapped, long buildMemory, Optional<Path> cacheFolder) {
    this.features = features;
    this.graphMapped = graphMapped;
    this.buildMemory = buildMemory;
    this.cacheFolder = cacheFolder;
  }

  /** Features as listed, the graph in memory, and 1 GiB for building its cache. */
  public static DatasetOptions defaults() {
    return new DatasetOptions(Storage.LISTED, false, 1L << 30, Optional.empty());
  }

  /** Holds all features this way. */
  public DatasetOptions features(Storage storage) {
    return new DatasetOptions(storage, graphMapped, buildMemory, cacheFolder);
  }

  /** Maps the graph from its cache file instead of loading it, for graphs larger than memory. */
  public DatasetOptions mapGraph() {
    return new DatasetOptions(features, true, buildMemory, cacheFolder);
  }

  /** The most memory that building the graph's cache may take: 16 MiB or more, on the Java heap. */
  public DatasetOptions buildMemory(long bytes) {
    long checked =
        Checks.atLeast("Dataset", "the build memory in bytes", bytes, CscWriter.LEAST_BUDGET);
    return new DatasetOptions(features, graphMapped, checked, cacheFolder);
  }

  /** Keeps the graph's cache under {@code folder}, which data sets may share. */
  public DatasetOptions cacheFolder(Path folder) {
    return new DatasetOptions(features, graphMapped, buildMemory, Optional.of(folder));
  }

  Storage storage(boolean listedInMemory) {
    return features != Storage.LISTED ? features : listedInMemory ? Storage.MEMORY : Storage.MAPPED;
  }

  CscCache cache(Path dataset) {
    List<Path> folders =
        cacheFolder
            .map(folder -> List.of(CscCache.folderUnder(folder, dataset)))
            .orElseGet(() -> CscCache.defaultFolders(dataset, Io.userCache()));
    long heap = Math.max(CscWriter.LEAST_BUDGET, Runtime.getRuntime().maxMemory() / 2);
    return new CscCache(folders, Math.min(buildMemory, heap));
  }
}
