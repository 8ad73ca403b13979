package io.graphflux.stages;

import io.graphflux.batch.LayerBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Neighbors;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Sampled;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.memory.Ids;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Reads one edge type as a batch's seeds may see it: without held-out, excluded or later edges. It
 * works on the CPU, whatever the batch's device, on one thread and until the batch is closed.
 */
public final class VisibleGraph {
  private final Graph graph;
  private final String edgeType;
  private final String nodeType;
  private final int[] roots;
  private final Sampled start;
  private final SightedSampler reader;
  private final List<Neighbors> offered = new ArrayList<>();

  public VisibleGraph(SeedBatch batch, Graph graph, String edgeType) {
    this.graph = graph.snapshot(batch.lease());
    this.edgeType = edgeType;
    nodeType = EdgeType.of(edgeType).destination();
    // A chooser is offered just what may be seen, so the rules are the samplers' own.
    Sampler noting =
        Sampler.choosing(
                "VisibleGraph",
                (edges, _, _) -> {
                  offered.add(edges);
                  return new int[] {0};
                })
            .disjoint();
    Fanouts all = Fanouts.fromSeeds(0).with(edgeType, Fanouts.fromSeeds(Fanouts.ALL));
    reader = new SightedSampler("VisibleGraph", this.graph, all, noting);
    SeedBatch host = (SeedBatch) BaseBatch.of(batch).copyTo(Device.cpu());
    start = (Sampled) reader.sample(host, LayerSampler::sampleAll);
    roots =
        host.itemTypes().stream()
            .flatMapToInt(type -> IntStream.of(host.seeds(type).toIntArray()))
            .toArray();
  }

  /** The seeds through the item types in order, with both ends of each link. */
  public int[] roots() {
    return roots.clone();
  }

  /**
   * The edges into each {@code nodes[i]} that root number {@code seenFrom[i]} may see, if there are
   * any. A call reads the graph once.
   */
  public List<Optional<Neighbors>> inEdges(int[] seenFrom, int[] nodes) {
    if (seenFrom.length != nodes.length) {
      throw Checks.refuse(
          "inEdges: %d roots are given for %d nodes; give one for each",
          seenFrom.length, nodes.length);
    }
    Tensor ids = checked("nodes", nodes, graph.nodeCount(nodeType));
    Nodes asked = new Nodes(ids, checked("roots", seenFrom, roots.length));
    offered.clear();
    Sampled from = new Sampled(start.core(), start.layers().withNodes(nodeType, asked));
    LayerBatch layer = reader.sample(from, (layers, batch) -> layers.sample(batch, 0));
    int[] at = layer.indptr(edgeType).toIntArray();
    return IntStream.range(0, nodes.length)
        .mapToObj(i -> Optional.ofNullable(at[i] < at[i + 1] ? offered.get(at[i]) : null))
        .toList();
  }

  private Tensor checked(String what, int[] ids, int count) {
    Tensor copy = Uploads.into(start).ints(ids, 1);
    Ids.requireInRange("inEdges, in the " + what, copy, count);
    return copy;
  }
}
