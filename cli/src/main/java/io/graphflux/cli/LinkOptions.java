package io.graphflux.cli;

import static java.util.Objects.requireNonNullElse;

import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Task;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.stages.Stages;
import io.graphflux.training.Metric;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags for training on links, and what they add to a pipeline. */
final class LinkOptions {
  @Option(
      names = "--negatives",
      paramLabel = "K",
      description = "Negatives drawn for each training link without a label (default: 1).")
  private int negatives = 1;

  @Option(
      names = "--eval-negatives",
      paramLabel = "K",
      description = "Drawn negatives that a held-out link is ranked against (default: 100).")
  private @Nullable Integer heldOutNegatives;

  @Option(
      names = "--true-negatives",
      description = "In training, never draw an edge as a negative. Held-out links never get one.")
  private boolean trueOnly;

  @Option(
      names = "--reverse",
      paramLabel = "EDGE_TYPE=EDGE_TYPE",
      split = ",",
      description =
          "Edge types that hold each other's reverses (default: found from names and edges).")
  private List<String> reverses = new ArrayList<>();

  /** Refuses the flags that the task would ignore. */
  void requireSuited(Task task) {
    String drawing =
        negatives != 1
            ? "--negatives"
            : heldOutNegatives != null ? "--eval-negatives" : trueOnly ? "--true-negatives" : null;
    if (!task.isLink() && (drawing != null || !reverses.isEmpty())) {
      throw Checks.refuse(
          "%s is for links, and the task \"%s\" is on nodes; leave it out, or choose another --task",
          requireNonNullElse(drawing, "--reverse"), task.name());
    }
    if (task.isRegression() && drawing != null) {
      throw Checks.refuse(
          "the task \"%s\" predicts a quantity of the links that exist, and has no negatives; leave out %s",
          task.name(), drawing);
    }
  }

  int trainingNegatives() {
    return negatives;
  }

  /** For a held-out link that {@code metric} is to judge. */
  int negativesFor(Metric metric) {
    int ranked = requireNonNullElse(heldOutNegatives, metric.negativesPerLink());
    Checks.atLeast("--eval-negatives", "the number of negatives", ranked, 1);
    return metric.negativesPerLink() == 1 ? negatives : ranked;
  }

  /**
   * Draws negatives, and hides the seed links and their reverses, which would give the answer away.
   */
  Stage<SeedBatch, SeedBatch> stages(Graph graph, int count, boolean temporal) {
    Negatives uniform = Negatives.uniform(count);
    Stage<SeedBatch, SeedBatch> drawn =
        Stages.sampleNegatives(graph, trueOnly ? uniform.trueOnly() : uniform);
    ReverseEdges rules = ReverseEdges.sameType();
    for (String pair : reverses) {
      String[] types = pair.split("=", -1);
      if (types.length != 2) {
        throw Checks.refuse("--reverse is \"%s\"; write it as EDGE_TYPE=EDGE_TYPE", pair);
      }
      rules = rules.with(types[0], types[1]);
    }
    // A time bound already hides a seed link, and earlier ones between its ends are fair.
    return temporal && reverses.isEmpty()
        ? drawn
        : drawn.then(Stages.excludeSeedEdges(graph, rules));
  }
}
