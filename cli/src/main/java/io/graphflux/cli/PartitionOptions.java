package io.graphflux.cli;

import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.partition.Partition;
import io.graphflux.partition.Partitioner;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that say where a partition comes from. */
final class PartitionOptions {
  static final double IMBALANCE = 0.03;
  private static final int NODES_PER_PART = 4096;
  private static final int FEWEST_PARTS = 8;

  @Option(
      names = "--parts",
      paramLabel = "N",
      description = "Parts to split the graph into (default: one per 4096 nodes, and at least 8).")
  private @Nullable Integer parts;

  @Option(names = "--random-parts", description = "Deal nodes to parts at random, as a baseline.")
  private boolean random;

  @Option(
      names = "--partition",
      paramLabel = "FILE",
      description = "Read each node's part from a file, one to a line.")
  private @Nullable Path file;

  boolean isGiven() {
    return parts != null || random || file != null;
  }

  Partition partition(Graph graph, double imbalance, long seed) {
    if (file != null) {
      if (parts != null || random) {
        throw Checks.refuse(
            "--partition %s already decides the parts; leave out --parts and --random-parts", file);
      }
      return Partition.read(file, graph);
    }
    long nodes = graph.nodeCount();
    int count =
        parts != null
            ? parts
            : (int) Math.min(nodes, Math.max(FEWEST_PARTS, nodes / NODES_PER_PART));
    Partitioner partitioner = Partitioner.into(count).imbalance(imbalance).seed(seed);
    return random ? partitioner.random(graph) : partitioner.partition(graph);
  }
}
