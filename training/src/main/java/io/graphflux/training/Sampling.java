package io.graphflux.training;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a model's batches were sampled in training, and so how to sample for its predictions. */
public record Sampling(Kind kind, Fanouts fanouts, Sampler sampler) {
  /** What a batch is. */
  public enum Kind {
    /** A block for each fanout. */
    NEIGHBORS,
    /** The nodes that those blocks reach, with all edges among them. */
    SUBGRAPHS,
    /** Whole graphs. */
    GRAPHS
  }

  private static final String NUMBERS = "fromSeeds\\[([-\\d, ]+)]";
  private static final Pattern OF_TYPE = Pattern.compile("(?:^|, )(.+?)=" + NUMBERS);

  /** As a batch's trail words a sampling stage, and checkpoints store it. */
  private static final Pattern STEP =
      Pattern.compile(
          "sampleNeighbors\\("
              + NUMBERS
              + "(?: with \\{(?<types>.*)})?, (?:uniform|labor/(?<labor>\\d+))(?<layers> layerDependency)?"
              + "(?<replace> withReplacement)?(?: weightedBy (?<weights>.+?))?(?<frontier> frontierOnly)?"
              + "(?<disjoint> disjoint)?(?<same> sameInEveryBatch)?(?: (?<latest>the latest )?"
              + "(?<bound>up to|before) (?<time>.+?)(?: within (?<window>\\d+))?)?\\)");

  /** The stages of a trail that choose a batch's nodes and edges, and not its links. */
  static List<String> drawsAmong(List<String> steps) {
    return steps.stream()
        .filter(step -> !step.matches("(?s)(sampleNegatives|excludeSeedEdges).*"))
        .toList();
  }

  /** Whether the batch is one block, whose sources are its destinations. */
  static boolean makeSubgraphs(List<String> draws) {
    return draws.stream().anyMatch(step -> step.matches("(?s)(inducedSubgraph|wholeGraphs).*"));
  }

  /** Whether each seed has a subgraph, which a pass over the whole graph does not stand for. */
  static boolean areAroundSeeds(List<String> draws) {
    return makeSubgraphs(draws) && !draws.contains("findItems");
  }

  /** Batches of parts or walks stand for the whole graph, and so for all neighbours. */
  static Sampling of(List<String> draws, int layers, boolean graphs) {
    if (graphs || draws.isEmpty() || draws.contains("findItems")) {
      Fanouts all = Fanouts.fromSeeds(IntStream.range(0, layers).map(_ -> Fanouts.ALL).toArray());
      return new Sampling(graphs ? Kind.GRAPHS : Kind.NEIGHBORS, all, Sampler.uniform());
    }
    Matcher step = STEP.matcher(draws.getFirst());
    boolean induced = draws.getLast().startsWith("inducedSubgraph");
    if (!step.matches() || draws.size() != (induced ? 2 : 1)) {
      throw Checks.refuse(
          "the model was trained on batches from %s, which only your own code can make again; pass such batches to predict, embed or evaluate",
          draws);
    }
    Fanouts fanouts = fanouts(step.group(1));
    for (Matcher type = OF_TYPE.matcher(Objects.toString(step.group("types"), "")); type.find(); ) {
      fanouts = fanouts.with(type.group(1), fanouts(type.group(2)));
    }
    return new Sampling(induced ? Kind.SUBGRAPHS : Kind.NEIGHBORS, fanouts, sampler(step));
  }

  /** The sampling stages. */
  public Stage<SeedBatch, SampledBatch> stage(Graph graph) {
    return switch (kind) {
      case NEIGHBORS -> Stages.sampleNeighbors(graph, fanouts, sampler);
      case SUBGRAPHS ->
          Stages.<SeedBatch>sampleNeighbors(graph, fanouts, sampler)
              .then(Stages.inducedSubgraph(graph, sampler));
      case GRAPHS -> Stages.wholeGraphs(graph);
    };
  }

  /**
   * The same under {@code time}, with draws that do not depend on a seed's batch. Where seeds share
   * a subgraph, they still do.
   */
  Sampling forPredictions(@Nullable Temporal time, Fanouts widths) {
    Sampler.Reach reach = sampler.reach();
    boolean alone = reach.disjoint() || kind == Kind.NEIGHBORS;
    return new Sampling(
        kind,
        widths,
        new Sampler(
            new Sampler.Labor(sampler.sharing().enabled(), sampler.sharing().acrossLayers(), 1),
            sampler.replace(),
            sampler.weights(),
            new Sampler.Reach(reach.frontierOnly(), reach.disjoint(), alone),
            time,
            null));
  }

  private static Fanouts fanouts(String listed) {
    return Fanouts.fromSeeds(
        Stream.of(listed.split(", ", -1)).mapToInt(Integer::parseInt).toArray());
  }

  private static Sampler sampler(Matcher step) {
    Predicate<String> has = name -> step.group(name) != null;
    long window = has.test("window") ? Long.parseLong(step.group("window")) : Long.MAX_VALUE;
    int batches = has.test("labor") ? Integer.parseInt(step.group("labor")) : 1;
    return new Sampler(
        new Sampler.Labor(has.test("labor"), has.test("layers"), batches),
        has.test("replace"),
        step.group("weights"),
        new Sampler.Reach(has.test("frontier"), has.test("disjoint"), has.test("same")),
        has.test("time")
            ? new Temporal(
                step.group("time"), step.group("bound").equals("up to"), window, has.test("latest"))
            : null,
        null);
  }
}
