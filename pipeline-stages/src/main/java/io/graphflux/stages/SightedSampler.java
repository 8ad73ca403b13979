package io.graphflux.stages;

import io.graphflux.batch.Frontier;
import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.Graph;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.BatchCore;
import io.graphflux.internal.batch.Sampled;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.ReverseEdges;
import io.graphflux.sampling.Sampler;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;

/** Samples each batch from what its items may see, with a {@link LayerSampler} for each sight. */
final class SightedSampler {
  private record Plan(Graph version, LayerSampler sampler, CscGraph graph, String step) {}

  private final String stage;
  private final Graph graph;
  private final Fanouts fanouts;
  private final Sampler options;
  private final Map<Sight, Plan> plans = new ConcurrentHashMap<>();

  SightedSampler(String stage, Graph graph, Fanouts fanouts, Sampler sampler) {
    this.stage = stage;
    this.graph = graph;
    this.fanouts = fanouts;
    this.options = sampler;
    // What is wrong whatever the batch is refused now.
    Plan _ = CscGraph.of(graph).now(version -> plan(version, Sight.OWN.withTime(options.time())));
  }

  /** Runs {@code draw} with the sampler that suits the batch. */
  <B> B sample(Frontier batch, BiFunction<LayerSampler, Frontier, B> draw) {
    Graph version = graph.snapshot(batch.lease());
    Sight sight = Sight.of(batch, version, options.time());
    Plan plan = plans.get(sight);
    if (plan == null || !plan.version().equals(version)) {
      plan = plan(version, sight);
      plans.put(sight, plan);
    }
    Frontier ready =
        sight.time() != null && batch instanceof SeedBatch seeds
            ? hideSeedLinks(seeds, plan.graph(), sight.time().attribute())
            : batch;
    BatchCore core = BaseBatch.of(ready).core().with(Trail.of(ready).then(plan.step(), sight));
    return draw.apply(
        plan.sampler(),
        ready instanceof Sampled sampled ? new Sampled(core, sampled.layers()) : new Seeded(core));
  }

  private Plan plan(Graph version, Sight sight) {
    Sampler bounded = sight.time() == null ? options : options.temporal(sight.time());
    CscGraph seen = sight.graph(version);
    String step = stage + "(" + fanouts + ", " + bounded + ")";
    return new Plan(version, new LayerSampler(stage, seen, fanouts, bounded), seen, step);
  }

  /** A time bound hides a seed link only if edges of its type have times of their own. */
  private static SeedBatch hideSeedLinks(SeedBatch batch, CscGraph graph, String time) {
    Sight own = Sight.under(batch);
    boolean known =
        own.ignoresTimes() || (own.time() != null && own.time().attribute().equals(time));
    if (!known
        && Trail.of(batch).steps().stream()
            .anyMatch(step -> step.startsWith(NegativeSampling.STAGE))) {
      throw Checks.refuse(
          "the negatives were drawn without regard to \"%s\", so some may not exist yet; give the time bound to the items, with ItemSet.withTimes",
          time);
    }
    boolean untimed =
        batch.itemTypes().stream()
            .anyMatch(
                type ->
                    batch.seeds(type).columns() == 2
                        && !graph.attributes().contains(FeatureKey.edge(type, time)));
    return untimed ? new SeedEdgeExclusion(graph, ReverseEdges.sameType()).apply(batch) : batch;
  }
}
