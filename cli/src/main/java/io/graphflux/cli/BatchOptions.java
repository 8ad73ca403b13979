package io.graphflux.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.history.HistoryStages;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.partition.Partition;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import io.graphflux.sampling.Walks;
import io.graphflux.stages.Stages;
import io.graphflux.training.Sampling;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags of {@code train} that choose between neighbours, subgraphs and whole graphs. */
final class BatchOptions {
  static final String SHADOW = "shadow";
  static final String CLUSTER = "cluster";
  static final String SAINT = "saint";

  private static final int LAYERS = 3;

  /** A graph brings dozens of nodes, and collections are small. */
  private static final int GRAPHS_PER_BATCH = 32;

  private static final List<String> OF_LABOR = List.of("--layer-dependency", "--batch-dependency");

  @Spec(Spec.Target.MIXEE)
  private @Nullable CommandSpec command;

  @Mixin SamplingOptions sampling = new SamplingOptions();

  @Option(
      names = "--walk-length",
      paramLabel = "N",
      description = "saint: the steps of each of the --batch-size walks (default: 2).")
  private int walkLength = 2;

  boolean isCluster() {
    return CLUSTER.equals(sampling.sampleMode);
  }

  /** {@code layers} are those of {@code --layers}. */
  BatchPlan plan(
      TrainingData loaded,
      @Nullable Integer layers,
      @Nullable Temporal time,
      HistoryOptions parts,
      CommonOptions common) {
    String mode = Objects.toString(sampling.sampleMode, "");
    if (!mode.equals(SAINT)) {
      refuse("without --sample-mode saint", List.of("--walk-length"));
    }
    if (layers != null && (layers < 1 || layers > 1024)) {
      throw Checks.refuse("--layers is %d; use 1 to 1024", layers);
    }
    Graph graph = loaded.graph();
    ItemSet train = loaded.task().train().withTimes(time);
    Items items = Items.of(train).shuffle(common.seed());
    int depth = requireNonNullElse(layers, LAYERS);
    int size = sampling.batchSize();
    if (loaded.task().isGraphLevel()) {
      refuse("to whole graphs", List.of("--fanout", "--sample-mode"));
      refuse("to whole graphs", OF_LABOR);
      int graphs = isGiven("--batch-size") ? size : GRAPHS_PER_BATCH;
      return new BatchPlan(depth, items.batches(graphs), graphs, Stages.wholeGraphs(graph), false);
    }
    if (mode.equals(CLUSTER) || mode.equals(SAINT)) {
      return ofRegions(loaded, train, depth, parts, common.seed());
    }
    if (mode.equals(SHADOW)) {
      refuse("to shadow", OF_LABOR);
      Fanouts fanouts = isGiven("--fanout") ? sampling.fanouts() : Fanouts.fromInput(5, 5);
      Sampling shadow =
          new Sampling(
              Sampling.Kind.SUBGRAPHS, fanouts, Sampler.uniform().frontierOnly().disjoint());
      return new BatchPlan(depth, items.batches(size), size, shadow.stage(graph), false);
    }
    Fanouts fanouts = fanouts(layers, time != null, common.output());
    Stage<SeedBatch, SampledBatch> neighbors =
        Stages.sampleNeighbors(
            graph, fanouts, sampling.sampler(time == null, SHADOW, CLUSTER, SAINT));
    return new BatchPlan(fanouts.layers(), items.batches(size), size, neighbors, true);
  }

  /** Parts or walks, whose seeds are the training nodes that they happen to hold. */
  private BatchPlan ofRegions(
      TrainingData loaded, ItemSet train, int layers, HistoryOptions parts, long seed) {
    Graph graph = loaded.graph();
    String why = "to " + sampling.sampleMode;
    refuse(why, isCluster() ? List.of("--fanout", "--batch-size") : List.of("--fanout"));
    refuse(why, OF_LABOR);
    if (loaded.task().isLink() || graph.nodeTypes().size() != 1 || graph.edgeTypes().size() != 1) {
      throw Checks.refuse(
          "--sample-mode %s takes labelled nodes, on a graph with one node type and one edge type; use shadow, or leave it out",
          sampling.sampleMode);
    }
    String type = graph.nodeTypes().getFirst();
    if (isCluster()) {
      Partition partition =
          parts.source.partition(loaded.data().graph(), PartitionOptions.IMBALANCE, seed);
      int size = requireNonNullElse(parts.partsPerBatch, 1);
      Stage<SeedBatch, SampledBatch> sample =
          HistoryStages.expandParts(partition)
              .then(Stages.inducedSubgraph(graph, Sampler.uniform()))
              .then(Stages.findItems(graph, train));
      return new BatchPlan(
          layers,
          numbers(type, partition.partCount(), train).shuffle(seed).batches(size),
          size,
          sample,
          false);
    }
    Stage<SeedBatch, SampledBatch> sample =
        Stages.randomWalks(graph, Walks.of(walkLength))
            .then(Stages.addNodes(graph, type, "walks", false))
            .then(Stages.inducedSubgraph(graph, Sampler.uniform()))
            .then(Stages.findItems(graph, train));
    // With a new share of the nodes as its roots, an epoch visits about as many as there are.
    Items roots =
        numbers(type, graph.nodeCount(type), train).shuffle(seed).shard(0, walkLength + 1);
    return new BatchPlan(
        layers, roots.batches(sampling.batchSize()), sampling.batchSize(), sample, false);
  }

  private static Items numbers(String type, int count, ItemSet train) {
    Tensor all = Tensor.of(IntStream.range(0, count).toArray());
    return Items.of(
        ItemSet.builder().add(type, Map.of("seeds", all)).build().with(train.visibility()));
  }

  private Fanouts fanouts(@Nullable Integer asked, boolean timed, Output output) {
    if (isGiven("--fanout") || (asked == null && !timed)) {
      Fanouts listed = sampling.fanouts();
      if (asked != null && asked != listed.layers()) {
        throw Checks.refuse(
            "--layers is %d but --fanout has %d numbers; give one per layer, or add --sample-mode shadow",
            asked, listed.layers());
      }
      return listed;
    }
    int[] each =
        IntStream.range(0, requireNonNullElse(asked, 2)).map(_ -> timed ? 5 : 10).toArray();
    if (timed) {
      output.notice(
          "Seeds have times, so each sees only its past, in a tree of its own: using --fanout "
              + "5,".repeat(each.length - 1)
              + "5.");
    }
    return Fanouts.fromInput(each);
  }

  private void refuse(String when, List<String> flags) {
    for (String flag : flags) {
      if (isGiven(flag)) {
        throw Checks.refuse("%s does not apply %s; leave it out", flag, when);
      }
    }
  }

  private boolean isGiven(String flag) {
    return requireNonNull(command).commandLine().getParseResult().hasMatchedOption(flag);
  }
}
