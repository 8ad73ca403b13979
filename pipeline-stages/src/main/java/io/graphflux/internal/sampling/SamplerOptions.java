package io.graphflux.internal.sampling;

import io.graphflux.internal.Checks;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Temporal;
import org.jspecify.annotations.Nullable;

/** A {@link Sampler}. Settings that contradict each other are refused as soon as they meet. */
public record SamplerOptions(
    Labor labor,
    boolean replace,
    @Nullable String weights,
    Reach reach,
    @Nullable TemporalOptions time)
    implements Sampler {
  record Labor(boolean enabled, boolean acrossLayers, int acrossBatches) {}

  record Reach(boolean frontierOnly, boolean disjoint) {}

  public SamplerOptions {
    if (time != null && time.latest() && (labor.enabled() || replace || weights != null)) {
      throw Checks.refuse(
          "Sampler: the most recent edges are not drawn at random; leave out LABOR, replacement and weights");
    }
    if (!labor.enabled() && (labor.acrossLayers() || labor.acrossBatches() != 1)) {
      throw Checks.refuse(
          "Sampler: layer and batch dependency belong to LABOR; use Sampler.labor(), or --sample-mode sample_layer_neighbor");
    }
  }

  public static SamplerOptions of(boolean labor) {
    return new SamplerOptions(
        new Labor(labor, false, 1), false, null, new Reach(false, false), null);
  }

  /** These options, sampling for every node and not only the frontier. */
  public Sampler forAllNodes() {
    return new SamplerOptions(labor, replace, weights, new Reach(false, reach.disjoint()), time);
  }

  @Override
  public Sampler withReplacement() {
    return new SamplerOptions(labor, true, weights, reach, time);
  }

  @Override
  public Sampler weightedBy(String edgeAttribute) {
    return new SamplerOptions(labor, replace, edgeAttribute, reach, time);
  }

  @Override
  public Sampler frontierOnly() {
    return new SamplerOptions(labor, replace, weights, new Reach(true, reach.disjoint()), time);
  }

  @Override
  public Sampler disjoint() {
    return new SamplerOptions(labor, replace, weights, new Reach(reach.frontierOnly(), true), time);
  }

  @Override
  public Sampler temporal(Temporal temporal) {
    return new SamplerOptions(labor, replace, weights, reach, (TemporalOptions) temporal)
        .disjoint();
  }

  @Override
  public Sampler layerDependency() {
    return new SamplerOptions(
        new Labor(labor.enabled(), true, labor.acrossBatches()), replace, weights, reach, time);
  }

  @Override
  public Sampler batchDependency(int batches) {
    Checks.atLeast("Sampler", "the batch dependency", batches, 1);
    return new SamplerOptions(
        new Labor(labor.enabled(), labor.acrossLayers(), batches), replace, weights, reach, time);
  }

  /** Checkpoints store this, so its wording must stay. */
  @Override
  public String toString() {
    return (labor.enabled() ? "labor/" + labor.acrossBatches() : "uniform")
        + (labor.acrossLayers() ? " layerDependency" : "")
        + (replace ? " withReplacement" : "")
        + (weights == null ? "" : " weightedBy " + weights)
        + (reach.frontierOnly() ? " frontierOnly" : "")
        + (reach.disjoint() ? " disjoint" : "")
        + (time == null ? "" : " " + time);
  }
}
