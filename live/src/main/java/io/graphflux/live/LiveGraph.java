package io.graphflux.live;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.graphflux.batch.Batch;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.DatasetDraft;
import io.graphflux.dataset.StreamPosition;
import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.files.Io;
import io.graphflux.graph.Graph;
import io.graphflux.sampling.Sampler;
import io.graphflux.training.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/**
 * A data set's graph and features, with updates applied while pipelines read them. Any thread may
 * use it. The data set must stay open and unchanged until this is closed; its files are never
 * written.
 */
public final class LiveGraph implements AutoCloseable {
  /** An update that changed nothing. */
  public record Refused(Update update, String reason) {}

  final Versions versions;
  final Map<String, LiveIds> ids = new HashMap<>();
  private final Dataset data;
  private final long age;
  private final Graph graph;
  private final FeatureStore features;
  private final Lease lease;

  /** By real path, the folders that a save may replace. Saves take turns under its lock. */
  private final Map<Path, StreamPosition> saved = new HashMap<>();

  private LiveGraph(Builder options, Lease lease) {
    this.lease = lease;
    data = options.data;
    age = options.age;
    Shape shape = new Shape(data, options, lease);
    if (age != Long.MAX_VALUE) {
      shape.requireTimedEdges();
    }
    try (Lease work = Lease.open()) {
      Version first = Version.first(data, shape, work);
      versions = new Versions(first.at(Edit.aged(first.position, age)), options.limit);
      lease.onClose(versions::close);
    }
    Map<String, IntFunction<?>> names = new HashMap<>();
    shape.nodeTypes.forEach(type -> ids.put(type, new LiveIds(type, data.nodeIds(type))));
    ids.forEach((type, own) -> names.put(type, own::idOf));
    graph = data.graphOn(new LiveStore(versions, null), names);
    FeatureStore all = FeatureStore.empty();
    for (Column column : shape.columns) {
      all =
          column.feature() ? all.with(column.key(), new LiveFeature(versions, column, null)) : all;
    }
    features = all;
  }

  /**
   * Starts from a data set, and from its position if a live graph saved it. The caller closes it.
   */
  public static LiveGraph over(Dataset data) {
    return builder(data).build();
  }

  public static Builder builder(Dataset data) {
    return new Builder(data);
  }

  /**
   * For any stage or model. Nodes keep their numbers and edges their ids, and new ones count on, so
   * {@code edgeCount} includes the edges that are gone.
   */
  public Graph graph() {
    return graph;
  }

  /** A batch reads them in the version that it was sampled from. */
  public FeatureStore features() {
    return features;
  }

  /** The number of a node in the graph. An id that no node has yet is refused. */
  public int nodeOf(String type, String id) {
    return Checks.known("node type", type, ids).nodeOf(id, graph.nodeCount(type));
  }

  /** A {@code Long} or a {@code String}, as {@code NodeIds.idOf} gives. */
  public Object idOf(String type, int node) {
    return Checks.known("node type", type, ids)
        .idOf(Objects.checkIndex(node, graph.nodeCount(type)));
  }

  /**
   * Applies one update, which every batch that starts later sees. It waits while the unmerged
   * changes are at their limit.
   *
   * @throws Refusal naming the update, if it is bad. Only its log's offset has moved on then, so
   *     that a replay does not try it again on a later graph.
   */
  public void apply(Update update) {
    synchronized (versions) {
      try {
        versions.write(version -> new Edit(version, update, ids, age).apply());
      } catch (Refusal e) {
        versions.write(version -> new Edit(version, update, ids, age).passOver());
        throw new Refusal(update + " is refused: " + e.getMessage(), e);
      }
    }
  }

  /**
   * Applies updates in order, on a thread that may wait, and gives those that it refuses. It asks
   * for more only as fast as changes are merged.
   */
  public Flux<Refused> apply(Flux<Update> updates) {
    return updates
        .publishOn(Schedulers.boundedElastic())
        .handle(
            (update, sink) -> {
              try {
                apply(update);
              } catch (Refusal e) {
                sink.next(new Refused(update, String.valueOf(e.getMessage())));
              }
            });
  }

  /** That of the newest version. */
  public StreamPosition position() {
    return versions.newest().position;
  }

  /** That of the version which all of a batch's stages read. */
  public StreamPosition positionOf(Batch batch) {
    return versions.of(batch.lease()).position;
  }

  /** The size of the changes that wait to be merged. */
  public long unmergedBytes() {
    return versions.unmergedBytes();
  }

  /** Waits until all updates so far are merged, which happens by itself when it pays. */
  public void merge() {
    versions.mergeAll();
  }

  /**
   * Writes the newest version as a data set, whole or not at all, while updates go on. The folder
   * is new or empty, or holds what this graph last saved there, or is the saved data set under it.
   *
   * @return the position that was saved
   */
  @CanIgnoreReturnValue
  public StreamPosition saveTo(Path folder) {
    synchronized (saved) {
      try (Lease work = Lease.open();
          DatasetDraft draft = DatasetDraft.following(folder, earlierIn(folder))) {
        Version version = versions.of(work);
        new Saving(data, versions, version, draft).write(ids);
        draft.publish();
        saved.put(folder.toRealPath(), version.position);
        return version.position;
      } catch (IOException e) {
        throw Io.cannotWrite(folder, e);
      }
    }
  }

  /** Refuses now a folder that {@link #saveTo} would refuse later. */
  public void checkFolder(Path folder) {
    synchronized (saved) {
      try {
        DatasetDraft.following(folder, earlierIn(folder)).close();
      } catch (IOException e) {
        throw Io.cannotWrite(folder, e);
      }
    }
  }

  private @Nullable StreamPosition earlierIn(Path folder) throws IOException {
    if (!Files.exists(folder)) {
      return null;
    }
    Path real = folder.toRealPath();
    if (saved.containsKey(real)) {
      return saved.get(real);
    }
    for (Path file : data.files()) {
      if (Files.exists(file) && file.toRealPath().startsWith(real)) {
        return data.position().orElse(null);
      }
    }
    return null;
  }

  /** Stops merging, and frees what no open batch needs. Closing again does nothing. */
  @Override
  public void close() {
    lease.close();
  }

  /** Collects the settings. Not thread-safe. */
  public static final class Builder {
    private final Dataset data;
    List<String> times = List.of("timestamp", "time");
    Set<String> weights = Set.of("weight");
    Predicate<FeatureKey> optional = key -> key.name().matches("labels?");
    private long age = Long.MAX_VALUE;
    private long limit = 256 << 20;

    private Builder(Dataset data) {
      this.data = data;
    }

    /** The attributes or features that are times; by default {@code timestamp} and {@code time}. */
    public Builder times(String... names) {
      times = List.of(names);
      return this;
    }

    /** Those that samplers may weigh edges by; by default {@code weight}. */
    public Builder weights(String... names) {
      weights = Set.copyOf(List.of(names));
      return this;
    }

    /**
     * The features that a new node or edge may come without; by default only labels. They are then
     * NaN, or -1 if they are whole numbers, or 0 if those have no sign.
     */
    public Builder optional(Predicate<FeatureKey> features) {
      optional = features;
      return this;
    }

    /**
     * Takes the model's times and weights, and makes optional the features that it does not read.
     */
    public Builder serving(Model model) {
      Sampler sampler = model.sampling().sampler();
      Optional.ofNullable(sampler.time()).ifPresent(time -> times(time.attribute().split(",")));
      Optional.ofNullable(sampler.weights()).ifPresent(this::weights);
      return optional(Predicate.not(model.inputs()::contains));
    }

    /** Expires each edge once the graph has seen a time over {@code age} after its own. */
    public Builder expireAfter(long age) {
      this.age = Checks.atLeast("LiveGraph", "the age", age, 0);
      return this;
    }

    /** The heap for changes that wait to be merged, from 1 KiB to 16 GiB; 256 MiB by default. */
    public Builder unmergedBytes(long bytes) {
      if (bytes < 1 << 10 || bytes > 16L << 30) {
        throw Checks.refuse("LiveGraph: the limit is %d bytes; use 1 KiB to 16 GiB", bytes);
      }
      limit = bytes;
      return this;
    }

    /** Reads all edges once, to check them. The caller closes the result. */
    public LiveGraph build() {
      Lease lease = Lease.open();
      try {
        return new LiveGraph(this, lease);
      } catch (RuntimeException | Error e) {
        lease.close();
        throw e;
      }
    }
  }
}
