package io.graphflux.stages;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.LayerBatch;
import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.batch.CscBlock;
import io.graphflux.internal.batch.CscEdges;
import io.graphflux.internal.batch.Layers;
import io.graphflux.internal.batch.PickedLayer;
import io.graphflux.internal.batch.PickedLayer.TypedPicks;
import io.graphflux.internal.batch.Sampled;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Numbers a layer's nodes, one node type at a time. */
final class Compaction {
  private final PickedLayer batch;
  private final CompactionKernels kernels;
  private final Map<String, Nodes> nodes = new LinkedHashMap<>();
  private final Map<String, Tensor> sourceRows = new HashMap<>();

  private Compaction(LayerBatch layer) {
    batch = (PickedLayer) layer;
    kernels = CompactionKernels.on(layer.device());
    batch.layers().nodes().forEach(this::number);
  }

  /** Adds the layer as a block, whose sources are its destinations and then the new nodes. */
  static SampledBatch compact(LayerBatch layer) {
    Compaction done = new Compaction(layer);
    CscBlock block = done.block(done.nodes, done::withRows);
    return new Sampled(done.batch.core(), done.batch.layers().with(block));
  }

  /** Replaces all blocks by one that holds the layer's edges among the nodes already reached. */
  static SampledBatch induce(LayerBatch layer) {
    Compaction done = new Compaction(layer);
    Layers before = done.batch.layers();
    CscBlock block =
        done.block(
            before.nodes(),
            typed -> {
              Picks picks = done.withRows(typed);
              return done.kernels.keepBelow(
                  picks,
                  picks.sources().ids(),
                  before.nodes(typed.type().source()).count(),
                  done.batch.lease());
            });
    return new Sampled(
        done.batch.core(),
        new Layers(before.graph(), before.nodes(), before.seedRows(), List.of(block)));
  }

  private void number(String nodeType, Nodes known) {
    List<TypedPicks> leaving =
        batch.picks().values().stream()
            .filter(typed -> typed.type().source().equals(nodeType))
            .toList();
    List<Nodes> candidates = leaving.stream().map(typed -> typed.picks().sources()).toList();
    CompactionKernels.Compacted compacted =
        kernels.compact(
            known, candidates, batch.layers().graph().nodeCount(nodeType), batch.lease());
    nodes.put(nodeType, compacted.nodes());
    for (int i = 0; i < leaving.size(); i++) {
      sourceRows.put(leaving.get(i).type().name(), compacted.rows().get(i));
    }
  }

  private Picks withRows(TypedPicks typed) {
    return new Picks(
        typed.picks().indptr(),
        typed.picks().positions(),
        new Nodes(requireNonNull(sourceRows.get(typed.type().name())), null));
  }

  private CscBlock block(Map<String, Nodes> sources, Function<TypedPicks, Picks> local) {
    Map<String, CscEdges> edges =
        Ordered.mapValues(
            batch.picks(),
            typed -> {
              Picks picks = local.apply(typed);
              return new CscEdges(
                  typed.type(),
                  typed.places(),
                  picks.indptr(),
                  picks.sources().ids(),
                  picks.positions(),
                  batch.lease());
            });
    return new CscBlock(sources, Ordered.mapValues(batch.layers().nodes(), Nodes::count), edges);
  }
}
