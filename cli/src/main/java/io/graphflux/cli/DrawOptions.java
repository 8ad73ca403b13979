package io.graphflux.cli;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for weights and links in {@code sample}. */
final class DrawOptions {
  @Option(names = "--replace", description = "Sample with replacement.")
  private boolean replace;

  @Option(
      names = "--weight",
      paramLabel = "NAME",
      description = "Sample in proportion to this edge attribute or feature.")
  private @Nullable String weight;

  @Option(
      names = "--frontier-only",
      description = "Sample only for the nodes that the last layer added, as PyG does.")
  private boolean frontierOnly;

  @Option(names = "--disjoint", description = "Give each seed its own subgraph.")
  private boolean disjoint;

  @Option(
      names = "--negatives",
      paramLabel = "K",
      description = "Negative links per positive (default: 0).")
  private int negatives;

  @Option(names = "--true-negatives", description = "Never draw a known link as a negative.")
  private boolean trueNegatives;

  @Option(names = "--negatives-by-degree", description = "Draw negative destinations by in-degree.")
  private boolean byDegree;

  @Option(
      names = "--exclude-seed-edges",
      description = "Hide the seed links, in both directions, from every layer.")
  private boolean exclude;

  @Option(
      names = "--reverse",
      paramLabel = "TYPE=TYPE",
      split = ",",
      description = "Two edge types that hold each other's reverses.")
  private Map<String, String> reverses = new LinkedHashMap<>();

  /** Negatives, exclusion and neighbours, as far as they are asked for. */
  Stage<SeedBatch, SampledBatch> stages(Graph graph, SamplingOptions sampling, boolean mostRecent) {
    requireBoth(
        trueNegatives || byDegree,
        "--true-negatives and --negatives-by-degree",
        negatives != 0,
        "--negatives");
    requireBoth(!reverses.isEmpty(), "--reverse", exclude, "--exclude-seed-edges");
    Stage<SeedBatch, SeedBatch> links = batches -> batches;
    if (negatives != 0) {
      Negatives drawn = byDegree ? Negatives.byDegree(negatives) : Negatives.uniform(negatives);
      links = links.then(Stages.sampleNegatives(graph, trueNegatives ? drawn.trueOnly() : drawn));
    }
    if (exclude) {
      ReverseEdges reverse = ReverseEdges.sameType();
      for (Map.Entry<String, String> pair : reverses.entrySet()) {
        reverse = reverse.with(pair.getKey(), pair.getValue());
      }
      links = links.then(Stages.excludeSeedEdges(graph, reverse));
    }
    return links.then(
        Stages.sampleNeighbors(graph, sampling.fanouts(), sampler(sampling.sampler(!mostRecent))));
  }

  private Sampler sampler(Sampler plain) {
    Sampler sampler = replace ? plain.withReplacement() : plain;
    sampler = weight == null ? sampler : sampler.weightedBy(weight);
    sampler = frontierOnly ? sampler.frontierOnly() : sampler;
    return disjoint ? sampler.disjoint() : sampler;
  }

  private static void requireBoth(boolean given, String flags, boolean present, String needed) {
    if (given && !present) {
      throw Checks.refuse("%s can only be used with %s; add it", flags, needed);
    }
  }
}
