package io.graphflux.internal.sage;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.inference.LocalityOrder;
import io.graphflux.internal.inference.Sweep;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.kernels.Picks;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.kernels.SamplingKernels;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.store.FileFeature;
import io.graphflux.internal.store.SparseFeature;
import io.graphflux.sampling.Fanouts;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.stream.Stream;

/**
 * {@link SageInference} for one node type with everything in the CPU's memory, with the same bits.
 *
 * <p>Its tables are in a {@link LocalityOrder}, and each thread takes whole blocks of it. Once all
 * messages are made, only a node itself reads its row, so a layer's result replaces its input.
 */
final class ResidentInference {
  private static final int BLOCK = 2048;

  /** With fewer, the tables fit the cache, and there are too few blocks to share out. */
  private static final int MIN_NODES = 1 << 15;

  private static final Draw ALL =
      new Draw(Fanouts.ALL, false, new Draw.Independent(0, false), Draw.Filter.NONE);

  private final SageInference model;
  private final CscGraph graph;
  private final String nodeType;
  private final Feature features;
  private final LocalityOrder order;
  private final int count;
  private final Map<EdgeType, Tensor> messageSpace = new LinkedHashMap<>();
  private final Tensor hidden;

  private ResidentInference(SageInference model, Feature features, TensorLease scratch) {
    this.model = model;
    this.features = features;
    graph = CscGraph.of(model.sweep().graph());
    nodeType = graph.nodeTypes().getFirst();
    count = graph.nodeCount(nodeType);
    order =
        LocalityOrder.of(
            Collections.max(adjacencies(graph), Comparator.comparingLong(Adjacency::edgeCount)),
            scratch);
    boolean deep = model.sage().layerCount() > 1;
    int width = deep ? model.shape().hidden() : 0;
    hidden = scratch.allocateTable(Device.cpu(), DataType.FLOAT32, count, width);
    long floats = (long) count * Math.max(features.columns(), width);
    for (EdgeType type : graph.edgeTypes()) {
      messageSpace.put(type, scratch.allocateTable(Device.cpu(), DataType.FLOAT32, floats, 1));
    }
  }

  static boolean suits(Sweep sweep, Map<String, Feature> inputs) {
    CscGraph graph = CscGraph.of(sweep.graph());
    return sweep.scheduler() == null
        && Stream.of(sweep.compute(), sweep.tables(), graph.device()).allMatch(Device.cpu()::equals)
        && graph.nodeTypes().size() == 1
        && graph.nodeCount() >= MIN_NODES
        && graph.edgeCount() > 0
        && graph.stored() == null
        && adjacencies(graph).stream().noneMatch(edges -> edges.indices().segment().isMapped())
        && inputs.values().stream().allMatch(ResidentInference::isLoaded);
  }

  /** The last layer's rows in the order of the node ids, owned by {@code lease}. */
  static Feature run(SageInference model, Feature features, TensorLease lease) {
    try (TensorLease scratch = new TensorLease()) {
      return new ResidentInference(model, features, scratch).layers(lease);
    }
  }

  private static List<Adjacency> adjacencies(CscGraph graph) {
    return graph.edgeTypes().stream().map(type -> graph.adjacency(type.name())).toList();
  }

  /** Any other feature may be much faster to read in the order of the ids. */
  private static boolean isLoaded(Feature feature) {
    return switch (feature) {
      case FileFeature file -> isLoaded(file.contents().get());
      case NormalizedFeature normalized -> isLoaded(normalized.plain());
      case SparseFeature _ -> true;
      default -> feature.asTensor().isPresent() && Device.cpu().canRead(feature.device());
    };
  }

  private Feature layers(TensorLease lease) {
    int last = model.sage().layerCount() - 1;
    for (int index = 0; index < last; index++) {
      layer(
          index, (rows, first) -> DenseTensor.of(hidden.slice(first, rows.rows())).copyFrom(rows));
    }
    Tensor result =
        lease.allocateTable(Device.cpu(), DataType.FLOAT32, count, model.widthAfter(last));
    layer(
        last,
        (rows, first) ->
            RowKernels.on(Device.cpu())
                .scatter(rows, order.nodes().slice(first, rows.rows()), result));
    return Feature.of(result);
  }

  private void layer(int index, ObjIntConsumer<Tensor> out) {
    int width = index == 0 ? features.columns() : hidden.columns();
    Map<EdgeType, Tensor> messages =
        Ordered.mapValues(
            messageSpace, space -> space.slice(0, (long) count * width).reshape(count, width));
    forBlocks(
        index,
        (tape, first, own) ->
            messages.forEach(
                (type, table) ->
                    DenseTensor.of(table.slice(first, own.rows()))
                        .copyFrom(model.sage().layer(index).messages(tape, type, own).tensor())));
    forBlocks(
        index,
        (tape, first, own) -> {
          Tensor nodes = order.nodes().slice(first, own.rows());
          Function<EdgeType, Value> means =
              type ->
                  mean(
                      tape,
                      graph.adjacency(type.name()),
                      nodes,
                      requireNonNull(messages.get(type)));
          Value rows = model.sage().finish(tape, index, nodeType, own, means, model.hiddenOnly());
          out.accept(rows.tensor(), first);
        });
  }

  private interface BlockTask {
    void run(Tape tape, int first, Value own);
  }

  private void forBlocks(int index, BlockTask task) {
    Parallel.forEachAlone(
        Math.ceilDiv(count, BLOCK),
        block -> {
          int first = block * BLOCK;
          int rows = Math.min(BLOCK, count - first);
          try (Tape tape = Tape.inference(Device.cpu())) {
            task.run(
                tape,
                first,
                index == 0
                    ? Sweep.read(tape, features, order.nodes().slice(first, rows))
                    : tape.constant(hidden.slice(first, rows)));
          }
        });
  }

  private Value mean(Tape tape, Adjacency edges, Tensor nodes, Tensor messages) {
    Picks all =
        SamplingKernels.on(Device.cpu())
            .sample(edges, new Nodes(nodes, null), ALL, null, tape.lease());
    Tensor sources = RowKernels.select(order.ranks(), all.sources().ids(), tape.lease());
    return SageInference.mean(tape, all.indptr(), sources, messages);
  }
}
