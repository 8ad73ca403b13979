package io.graphflux.sampling;

import io.graphflux.internal.Checks;
import org.jspecify.annotations.Nullable;

/** How neighbours are chosen. Each setting returns a new sampler. */
public record Sampler(
    Labor sharing,
    boolean replace,
    @Nullable String weights,
    Reach reach,
    @Nullable Temporal time) {
  /** Which random numbers are shared, and how far. */
  public record Labor(boolean enabled, boolean acrossLayers, int acrossBatches) {}

  /** Which nodes a layer samples for. */
  public record Reach(boolean frontierOnly, boolean disjoint) {}

  public Sampler {
    if (time != null && time.latest() && (sharing.enabled() || replace || weights != null)) {
      throw Checks.refuse(
          "Sampler: the most recent edges are not drawn at random; leave out LABOR, replacement and weights");
    }
    if (!sharing.enabled() && (sharing.acrossLayers() || sharing.acrossBatches() != 1)) {
      throw Checks.refuse(
          "Sampler: layer and batch dependency belong to LABOR; use Sampler.labor(), or --sample-mode sample_layer_neighbor");
    }
  }

  /** Each node draws its neighbours independently, without replacement. */
  public static Sampler uniform() {
    return of(false);
  }

  /**
   * LABOR (layer-neighbour sampling). Each node's neighbours are as likely as with {@link
   * #uniform()}, but nodes tend to pick the same ones, so a batch has far fewer input nodes. It
   * reads every in-edge of a node.
   */
  public static Sampler labor() {
    return of(true);
  }

  /**
   * A node with any neighbour gets exactly the fanout, perhaps with repeats. A fanout of -1 is
   * unaffected.
   */
  public Sampler withReplacement() {
    return new Sampler(sharing, true, weights, reach, time);
  }

  /**
   * Draws in proportion to an edge attribute of the graph. An edge of weight 0 is never taken, even
   * at fanout -1.
   */
  public Sampler weightedBy(String edgeAttribute) {
    return new Sampler(sharing, replace, edgeAttribute, reach, time);
  }

  /**
   * Samples only for the nodes that the last layer added, as PyG does. The others keep the edges
   * they have, so every block is still complete. By default each layer samples again for all nodes.
   */
  public Sampler frontierOnly() {
    return new Sampler(sharing, replace, weights, new Reach(true, reach.disjoint()), time);
  }

  /** Gives each seed, and each end of a link, a subgraph of its own. */
  public Sampler disjoint() {
    return new Sampler(sharing, replace, weights, new Reach(reach.frontierOnly(), true), time);
  }

  /** Takes only edges from before each seed's time. It implies {@link #disjoint()}. */
  public Sampler temporal(Temporal temporal) {
    return new Sampler(sharing, replace, weights, reach, temporal).disjoint();
  }

  /** For LABOR: all layers share their random numbers, which lowers the input nodes further. */
  public Sampler layerDependency() {
    return new Sampler(
        new Labor(sharing.enabled(), true, sharing.acrossBatches()), replace, weights, reach, time);
  }

  /**
   * For LABOR: each node keeps its random number for this many batches, so consecutive batches
   * reach the same nodes and feature caches miss less. The default, 1, makes batches independent.
   */
  public Sampler batchDependency(int batches) {
    Checks.atLeast("Sampler", "the batch dependency", batches, 1);
    return new Sampler(
        new Labor(sharing.enabled(), sharing.acrossLayers(), batches),
        replace,
        weights,
        reach,
        time);
  }

  /** Checkpoints store this, so its wording must stay. */
  @Override
  public String toString() {
    return (sharing.enabled() ? "labor/" + sharing.acrossBatches() : "uniform")
        + (sharing.acrossLayers() ? " layerDependency" : "")
        + (replace ? " withReplacement" : "")
        + (weights == null ? "" : " weightedBy " + weights)
        + (reach.frontierOnly() ? " frontierOnly" : "")
        + (reach.disjoint() ? " disjoint" : "")
        + (time == null ? "" : " " + time);
  }

  private static Sampler of(boolean labor) {
    return new Sampler(new Labor(labor, false, 1), false, null, new Reach(false, false), null);
  }
}
