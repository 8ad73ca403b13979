package io.graphflux.cli;

import io.graphflux.cache.CachePolicy;
import io.graphflux.cache.Float32Feature;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.DatasetOptions;
import io.graphflux.graph.Graph;
import io.graphflux.valkey.ValkeyServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say how a data set is held, and what caches stand before its features. */
final class DataOptions {
  /** The name under which commands take the generated graph. */
  static final String BUILT_IN = "communities";

  private static final int BUILT_IN_NODES = 10_000;

  enum Policy {
    LRU,
    HOT,
    LOOKAHEAD
  }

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

  @Option(
      names = "--feature-cache",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      description = "Memory for caching node features that are not in memory (default: none).")
  private long cacheBytes;

  @Option(
      names = "--cache-policy",
      paramLabel = "POLICY",
      description = "lru (default), hot or lookahead.")
  private Policy policy = Policy.LRU;

  @Option(
      names = "--lookahead",
      paramLabel = "N",
      description = "Batches that the lookahead policy sees, 1 to 16 (default: 16).")
  private int lookahead = 16;

  @Option(
      names = "--feature-scale",
      paramLabel = "X",
      description = "Multiply node features by this, as for int8 ones (default: 1).")
  private float scale = 1;

  @Mixin private DownloadOptions downloads = new DownloadOptions();
  @Mixin private ValkeyOptions valkey = new ValkeyOptions();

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

  ValkeyOptions valkey() {
    return valkey;
  }

  /**
   * As {@link #open}, for reading each feature once: nothing is loaded unless a flag asks for it.
   */
  Dataset openForOnePass(Path folder) {
    storage = storage == DatasetOptions.Storage.LISTED ? DatasetOptions.Storage.MAPPED : storage;
    mapGraph = true;
    return open(folder);
  }

  /** The features to fetch, with node features as float32. The caller closes them. */
  FeatureStack features(Dataset data) {
    Optional<ValkeyServer> server = valkey.server();
    boolean onDisk =
        storage == DatasetOptions.Storage.MAPPED || storage == DatasetOptions.Storage.DISK;
    FeatureStack stack =
        new FeatureStack(data.features(), onDisk || cacheBytes > 0 || server.isPresent());
    try {
      server.ifPresent(remote -> stack.readFrom(remote.open(valkey.name(data))));
      if (cacheBytes > 0) {
        stack.cache(
            cacheBytes,
            type -> policy(data.graph(), type),
            policy == Policy.LOOKAHEAD ? OptionalInt.of(lookahead) : OptionalInt.empty());
      }
      stack.wrapNodeFeatures((_, feature) -> Float32Feature.of(feature, scale));
      return stack;
    } catch (RuntimeException e) {
      stack.close();
      throw e;
    }
  }

  private CachePolicy policy(Graph graph, String nodeType) {
    return switch (policy) {
      case LRU -> CachePolicy.lru();
      case HOT -> CachePolicy.hotNodes(graph, nodeType);
      case LOOKAHEAD -> CachePolicy.lookahead();
    };
  }
}
