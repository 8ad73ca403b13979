package io.graphflux.dataset;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.Hash;
import io.graphflux.internal.Permutation;
import io.graphflux.internal.graph.CscBuilder;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.HostMemory;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A seeded random graph whose nodes are labelled with their community. Immutable.
 *
 * <p>Every edge is stored in both directions, and three in four stay within a community. Degrees
 * are skewed. The feature {@code feat} is a community's centre plus so much noise that a model has
 * to use the neighbours to do well. The one task splits the nodes 60/20/20. The same settings give
 * the same bytes on every machine. Any thread may use it, and the caller closes each data set that
 * it generates.
 */
public final class CommunityGraph {
  private static final double WITHIN_COMMUNITY = 0.75;

  /** The expected length of a centre, in units of the noise in one direction. */
  private static final double SIGNAL = 1.5;

  private static final String STAGE = "generate";

  private final int nodes;
  private final int communities;
  private final int degree;
  private final int width;
  private final long seed;

  private CommunityGraph(int nodes, int communities, int degree, int width, long seed) {
    this.nodes = Checks.atLeast(STAGE, "the node count", nodes, 5);
    this.communities = Checks.atLeast(STAGE, "the number of communities", communities, 2);
    this.degree = Checks.atLeast(STAGE, "the mean degree", degree, 1);
    this.width = Checks.atLeast(STAGE, "the feature width", width, 1);
    this.seed = seed;
    if (communities > nodes / 2) {
      throw Checks.refuse(
          "%s: %d communities need at least %d nodes, not %d; use fewer",
          STAGE, communities, 2L * communities, nodes);
    }
  }

  /** A graph with 8 communities (fewer if it is tiny), mean degree 16, 32 features and seed 0. */
  public static CommunityGraph of(int nodes) {
    return new CommunityGraph(nodes, Math.clamp(nodes / 2, 2, 8), 16, 32, 0);
  }

  public CommunityGraph communities(int count) {
    return new CommunityGraph(nodes, count, degree, width, seed);
  }

  /** The mean number of in-edges. */
  public CommunityGraph degree(int mean) {
    return new CommunityGraph(nodes, communities, mean, width, seed);
  }

  public CommunityGraph featureWidth(int columns) {
    return new CommunityGraph(nodes, communities, degree, columns, seed);
  }

  public CommunityGraph seed(long value) {
    return new CommunityGraph(nodes, communities, degree, width, value);
  }

  /** The edges that it will have. */
  public long edgeCount() {
    return (long) nodes * degree / 2 * 2;
  }

  /** The data set, in memory. The caller closes it. */
  public Dataset generate() {
    double bytes = (double) nodes * (16.0 * degree + 4.0 * width + 32);
    if (bytes > HostMemory.installedBytes() * 0.8) {
      throw Checks.refuse(
          "%s: %d nodes of degree %d with %d features need %.1f GiB, more than this machine can"
              + " spare; use fewer",
          STAGE, nodes, degree, width, bytes / (1L << 30));
    }
    return Dataset.owning(
        lease -> {
          // The node at each rank. Rank r is in community r % communities,
          // so ids give nothing away.
          int[] order = Permutation.shuffled(nodes, key("order"));
          long[] labels = new long[nodes];
          IntStream.range(0, nodes).forEach(rank -> labels[order[rank]] = rank % communities);
          FeatureStore features =
              FeatureStore.empty()
                  .with(FeatureKey.node("feat"), Feature.of(features(order, lease)));
          return new DatasetBuilder("communities-" + nodes, graph(order, lease))
              .features(features)
              .task(
                  TaskSpec.of("node_classification").classes(communities).metric("accuracy"),
                  items(labels, 0, 3),
                  items(labels, 3, 4),
                  items(labels, 4, 5))
              .contents(lease);
        });
  }

  /** Generates the data set and writes it to a new or empty folder. */
  public void writeTo(Path folder) {
    FolderDraft.requireFree(folder);
    try (Dataset data = generate()) {
      data.writeTo(folder);
    }
  }

  private CscGraph graph(int[] order, TensorLease lease) {
    try (TensorLease scratch = new TensorLease()) {
      long pairs = edgeCount() / 2;
      Tensor sources = scratch.allocateTable(Device.cpu(), DataType.INT32, 2 * pairs, 1);
      Tensor destinations = scratch.allocateTable(Device.cpu(), DataType.INT32, 2 * pairs, 1);
      Ids from = new Ids(sources);
      Ids to = new Ids(destinations);
      long key = key("edges");
      for (long pair = 0; pair < pairs; pair++) {
        int rank = (int) (pair % nodes);
        long node = order[rank];
        long neighbor = order[neighborOf(rank, Hash.of(key, pair))];
        from.set(pair, node);
        to.set(pair, neighbor);
        from.set(pairs + pair, neighbor);
        to.set(pairs + pair, node);
      }
      Adjacency edges = CscBuilder.build(STAGE, sources, destinations, nodes, nodes, lease);
      return new CscGraph(Map.of("", nodes), Map.of("", edges), Map.of(), lease);
    }
  }

  /** Another rank; squaring the draw favours low ones, which become the hubs. */
  private int neighborOf(int rank, long key) {
    boolean local = Hash.unit(Hash.of(key, 0)) < WITHIN_COMMUNITY;
    int first = local ? rank % communities : 0;
    int stride = local ? communities : 1;
    int members = Math.ceilDiv(nodes - first, stride);
    double draw = Hash.unit(Hash.of(key, 1));
    int member = (int) (draw * draw * (members - 1));
    return first + stride * (member < rank / stride ? member : member + 1);
  }

  private Tensor features(int[] order, TensorLease lease) {
    Tensor table = lease.allocateTable(Device.cpu(), DataType.FLOAT32, nodes, width);
    MemorySegment values = table.segment();
    long centres = key("centres");
    long noise = key("noise");
    double scale = SIGNAL / Math.sqrt(width);
    for (int rank = 0; rank < nodes; rank++) {
      long centre = Hash.of(centres, rank % communities);
      long start = (long) order[rank] * width;
      for (int column = 0; column < width; column++) {
        double value = scale * bell(Hash.of(centre, column)) + bell(Hash.of(noise, start + column));
        values.setAtIndex(JAVA_FLOAT, start + column, (float) value);
      }
    }
    return table;
  }

  /** The nodes from one fifth of them up to another. */
  private ItemSet items(long[] labels, long fromFifth, long toFifth) {
    int from = (int) (nodes * fromFifth / 5);
    int to = (int) (nodes * toFifth / 5);
    return ItemSet.of(IntStream.range(from, to).toArray())
        .withColumn("labels", Tensor.ofLongs(Arrays.copyOfRange(labels, from, to)));
  }

  /** Nearly normal, with mean 0 and variance 1: the sum of a draw's four 16-bit parts. */
  private static double bell(long draw) {
    long sum = (draw & 0xFFFF) + (draw >>> 16 & 0xFFFF) + (draw >>> 32 & 0xFFFF) + (draw >>> 48);
    return (sum - 2 * 0xFFFF) * (Math.sqrt(3) / 0x10000);
  }

  private long key(String purpose) {
    return Hash.of(Hash.key(seed), purpose);
  }
}
