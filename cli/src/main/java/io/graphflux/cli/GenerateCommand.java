package io.graphflux.cli;

import io.graphflux.dataset.CommunityGraph;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "generate",
    description = "Write a seeded community graph with features, labels and splits.")
final class GenerateCommand implements Runnable {
  @Option(
      names = "--nodes",
      required = true,
      paramLabel = "N",
      description = "The number of nodes.")
  private int nodes;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "A new or empty folder.")
  private Path out = Path.of("");

  @Option(
      names = "--communities",
      paramLabel = "N",
      description = "The number of classes (default: 8).")
  private @Nullable Integer communities;

  @Option(names = "--degree", paramLabel = "N", description = "The mean degree (default: 16).")
  private @Nullable Integer degree;

  @Option(
      names = "--feature-width",
      paramLabel = "N",
      description = "Values in a node's feature (default: 32).")
  private @Nullable Integer width;

  @Mixin private CommonOptions common = new CommonOptions();

  @Override
  public void run() {
    CommunityGraph graph = CommunityGraph.of(nodes).seed(common.seed());
    graph = communities == null ? graph : graph.communities(communities);
    graph = degree == null ? graph : graph.degree(degree);
    graph = width == null ? graph : graph.featureWidth(width);
    graph.writeTo(out);
    long edges = graph.edgeCount();
    Map<String, Object> fields =
        new TreeMap<>(Map.of("out", out.toString(), "nodes", nodes, "edges", edges));
    common.output().result(fields, "Wrote %,d nodes and %,d edges to %s", nodes, edges, out);
  }
}
