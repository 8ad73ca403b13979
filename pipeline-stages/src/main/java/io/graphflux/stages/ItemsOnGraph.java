package io.graphflux.stages;

import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.visibility.HostSeeds;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.internal.visibility.Times;
import io.graphflux.internal.visibility.TrainingChecks;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Visibility;
import io.graphflux.sampling.Temporal;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the stages make of some items on a graph, where their {@link Visibility} leaves it open. */
public record ItemsOnGraph(ItemSet items, Graph graph) {
  /** The bound that the items obey, or null if they see all times. */
  public @Nullable Temporal timeBound() {
    return Sight.of(items, graph).time();
  }

  /** Each item's time under that bound: that of a column, or else a node's own. */
  public Optional<Tensor> times(String itemType) {
    Temporal bound = timeBound();
    if (bound == null) {
      return Optional.empty();
    }
    Tensor seeds = HostSeeds.checked(itemType, items.column(itemType, "seeds"), graph).ids();
    Tensor own =
        CscGraph.of(graph)
            .now(version -> Times.of(version.host(), bound))
            .table(FeatureKey.Domain.NODE, itemType);
    return Times.column(items.columns(itemType), bound.attribute())
        .or(
            () ->
                Optional.ofNullable(seeds.columns() == 1 ? own : null)
                    .map(table -> FeatureRows.read(Feature.of(table), seeds.toIntArray())));
  }

  /**
   * Makes the checks of our own training, for a model of yours that sees what these items see. It
   * refuses, for one, {@code inputs} that repeat the labels of {@code training}.
   */
  public void requireFairTraining(ItemSet training, Map<FeatureKey, Feature> inputs) {
    Sight sight = Sight.of(items, graph);
    try (Lease lease = Lease.open()) {
      TrainingChecks.check(training, sight, sight.graph(graph.snapshot(lease)).host(), inputs);
    }
  }
}
