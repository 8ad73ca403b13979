package io.graphflux.sampling;

import io.graphflux.errors.Checks;
import org.jspecify.annotations.Nullable;

/** How neighbours are chosen. Each setting returns a new sampler. */
public record Sampler(
    Labor sharing,
    boolean replace,
    @Nullable String weights,
    Reach reach,
    @Nullable Temporal time,
    @Nullable Own own) {
  /** A rule of your own, under the name that errors and checkpoints know it by. */
  public record Own(String name, NeighborChooser chooser) {}

  /** Which random numbers are shared, and how far. */
  public record Labor(boolean enabled, boolean acrossLayers, int acrossBatches) {}

  /** Which nodes a layer samples for, and whether the batch has a part in their draws. */
  public record Reach(boolean frontierOnly, boolean disjoint, boolean sameInEveryBatch) {
    public Reach {
      // A node that another seed had reached first would keep the edges of that layer.
      disjoint |= frontierOnly && sameInEveryBatch;
    }
  }

  public Sampler {
    if (time != null && time.latest() && (sharing.enabled() || replace || weights != null)) {
      throw Checks.refuse(
          "Sampler: the most recent edges are not drawn at random; leave out LABOR, replacement and weights");
    }
    if (own != null && (sharing.enabled() || weights != null || (time != null && time.latest()))) {
      throw Checks.refuse(
          "Sampler: \"%s\" makes its own choice; leave out LABOR, weights and mostRecent, and let it read the edges' attributes",
          own.name());
    }
    if (reach.sameInEveryBatch() && sharing.acrossBatches() != 1) {
      throw Checks.refuse(
          "Sampler: a batch dependency draws anew, and sameInEveryBatch never does; use one of them");
    }
    if (!sharing.enabled() && (sharing.acrossLayers() || sharing.acrossBatches() != 1)) {
      throw Checks.refuse(
          "Sampler: layer and batch dependency belong to LABOR; use Sampler.labor(), or --sample-mode sample_layer_neighbor");
    }
  }

  /** Each node draws its neighbours independently, without replacement. */
  public static Sampler uniform() {
    return of(false, null);
  }

  /**
   * LABOR (layer-neighbour sampling). Each node's neighbours are as likely as with {@link
   * #uniform()}, but nodes tend to pick the same ones, so a batch has far fewer input nodes. It
   * reads every in-edge of a node.
   */
  public static Sampler labor() {
    return of(true, null);
  }

  /**
   * Lets {@code chooser} pick each node's in-edges, on the CPU whatever the batch's device. A run
   * resumes only under the same {@code name}, so change it with the rule.
   */
  public static Sampler choosing(String name, NeighborChooser chooser) {
    return of(false, new Own(name, chooser));
  }

  /**
   * A node with any neighbour gets exactly the fanout, perhaps with repeats. A fanout of -1 is
   * unaffected.
   */
  public Sampler withReplacement() {
    return new Sampler(sharing, true, weights, reach, time, own);
  }

  /**
   * Draws in proportion to an edge attribute of the graph. An edge of weight 0 is never taken, even
   * at fanout -1.
   */
  public Sampler weightedBy(String edgeAttribute) {
    return new Sampler(sharing, replace, edgeAttribute, reach, time, own);
  }

  /**
   * Samples only for the nodes that the last layer added, as PyG does. The others keep the edges
   * they have, so every block is still complete. By default each layer samples again for all nodes.
   */
  public Sampler frontierOnly() {
    return with(new Reach(true, reach.disjoint(), reach.sameInEveryBatch()));
  }

  /** Gives each seed, and each end of a link, a subgraph of its own. */
  public Sampler disjoint() {
    return with(new Reach(reach.frontierOnly(), true, reach.sameInEveryBatch()));
  }

  /**
   * Draws by the run's seed, the layer and the node alone. A seed then has the same neighbourhood
   * in every epoch, batch and shard, whichever others are beside it, as serving needs. With {@link
   * #frontierOnly()} it implies {@link #disjoint()}.
   */
  public Sampler sameInEveryBatch() {
    return with(new Reach(reach.frontierOnly(), reach.disjoint(), true));
  }

  /** Takes only edges from before each seed's time. It implies {@link #disjoint()}. */
  public Sampler temporal(Temporal temporal) {
    return new Sampler(sharing, replace, weights, reach, temporal, own).disjoint();
  }

  /** For LABOR: all layers share their random numbers, which lowers the input nodes further. */
  public Sampler layerDependency() {
    return with(new Labor(sharing.enabled(), true, sharing.acrossBatches()));
  }

  /**
   * For LABOR: each node keeps its random number for this many batches, so consecutive batches
   * reach the same nodes and feature caches miss less. The default, 1, makes batches independent.
   */
  public Sampler batchDependency(int batches) {
    Checks.atLeast("Sampler", "the batch dependency", batches, 1);
    return with(new Labor(sharing.enabled(), sharing.acrossLayers(), batches));
  }

  /** Checkpoints store this, so its wording must stay. */
  @Override
  public String toString() {
    String rule = own == null ? "uniform" : "choosing " + own.name();
    return (sharing.enabled() ? "labor/" + sharing.acrossBatches() : rule)
        + (sharing.acrossLayers() ? " layerDependency" : "")
        + (replace ? " withReplacement" : "")
        + (weights == null ? "" : " weightedBy " + weights)
        + (reach.frontierOnly() ? " frontierOnly" : "")
        + (reach.disjoint() ? " disjoint" : "")
        + (reach.sameInEveryBatch() ? " sameInEveryBatch" : "")
        + (time == null ? "" : " " + time);
  }

  private Sampler with(Labor other) {
    return new Sampler(other, replace, weights, reach, time, own);
  }

  private Sampler with(Reach other) {
    return new Sampler(sharing, replace, weights, other, time, own);
  }

  private static Sampler of(boolean labor, @Nullable Own own) {
    Reach all = new Reach(false, false, false);
    return new Sampler(new Labor(labor, false, 1), false, null, all, null, own);
  }
}
