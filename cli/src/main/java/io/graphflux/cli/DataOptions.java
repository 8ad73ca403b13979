package io.graphflux.cli;

import io.graphflux.cache.CachePolicy;
import io.graphflux.dataset.Dataset;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.valkey.ValkeyServer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of commands that also fetch features: where from, and through what caches. */
final class DataOptions extends OpenOptions {
  enum Policy {
    LRU,
    HOT,
    LOOKAHEAD
  }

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

  @Mixin private ValkeyOptions valkey = new ValkeyOptions();

  /** Of the folder's features, only some rows are read if a server has them. */
  @Override
  Dataset open(@Nullable Path folder) {
    valkey.server().ifPresent(_ -> mapFeatures());
    return super.open(folder);
  }

  /**
   * The features to fetch, with node features as float32 unless they keep their type. The caller
   * closes them.
   */
  FeatureStack features(Dataset data, boolean keepDtype) {
    if (keepDtype && scale != 1) {
      throw Checks.refuse("--feature-scale %s gives float32; leave it out, or --keep-dtype", scale);
    }
    Optional<ValkeyServer> server = valkey.server();
    FeatureStack stack =
        new FeatureStack(
            data.features(), leavesFeaturesOnDisk() || cacheBytes > 0 || server.isPresent());
    try {
      server.ifPresent(remote -> stack.readFrom(valkey.open(remote, data)));
      if (cacheBytes > 0) {
        stack.cache(
            cacheBytes,
            type -> policy(data.graph(), type),
            policy == Policy.LOOKAHEAD ? OptionalInt.of(lookahead) : OptionalInt.empty());
      }
      if (!keepDtype) {
        stack.widen(scale);
      }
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
