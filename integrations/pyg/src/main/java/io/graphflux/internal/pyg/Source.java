package io.graphflux.internal.pyg;

import io.graphflux.batch.SeedBatch;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import java.util.Map;
import reactor.core.publisher.Flux;

/** What passes sample from. */
sealed interface Source permits FolderSource, MemorySource {
  Graph graph();

  /** The seeds, with what they may see. */
  ItemSet items(PassOptions options);

  /** What to gather, under the names that Python expects. */
  Map<FeatureKey, Feature> attributes(PassOptions options);

  /** What a task does to its links before they are sampled for. */
  Flux<SeedBatch> prepare(Flux<SeedBatch> links, ItemSet items, PassOptions options);
}
