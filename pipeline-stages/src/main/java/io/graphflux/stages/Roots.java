package io.graphflux.stages;

import io.graphflux.batch.Batch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.batch.Layers;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.visibility.HostSeeds;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The nodes that the first layer samples for, made from a batch's seeds. */
final class Roots {
  private final Uploads uploads;

  /** For each item type's seeds, the row of each seed or end of a link among the roots. */
  private final Map<HostSeeds, int[]> rows = new LinkedHashMap<>();

  private Roots(Batch batch, CscGraph graph) {
    uploads = Uploads.into(batch);
    for (HostSeeds items : HostSeeds.of(batch, graph)) {
      rows.put(items, new int[items.count() * items.endTypes().size()]);
    }
  }

  static Layers of(Batch batch, CscGraph graph, boolean disjoint) {
    WholeGraphs.requireNone(batch);
    return BriefAccess.call(() -> layers(batch, graph, disjoint));
  }

  private static Layers layers(Batch batch, CscGraph graph, boolean disjoint) {
    Roots roots = new Roots(batch, graph);
    Map<String, Nodes> nodes = new LinkedHashMap<>();
    for (String type : graph.nodeTypes()) {
      nodes.put(type, disjoint ? roots.separate(type) : roots.shared(type, graph.nodeCount(type)));
    }
    Map<String, Tensor> seedRows = new LinkedHashMap<>();
    roots.rows.forEach(
        (items, own) ->
            seedRows.put(items.itemType(), roots.uploads.ints(own, items.ids().columns())));
    return new Layers(graph, nodes, Ordered.copy(seedRows), List.of());
  }

  /** Node seeds as they are, then the distinct ends of links. */
  private Nodes shared(String nodeType, int nodeCount) {
    Nodes nodes = new Nodes(uploads.lease().allocate(Device.cpu(), DataType.INT32, 0, 1), null);
    List<Nodes> ends = new ArrayList<>();
    List<Consumer<int[]>> writers = new ArrayList<>();
    for (Map.Entry<HostSeeds, int[]> entry : rows.entrySet()) {
      HostSeeds items = entry.getKey();
      if (!items.areLinks() && items.itemType().equals(nodeType)) {
        nodes = new Nodes(items.column(0, uploads.lease()), null);
        Arrays.setAll(entry.getValue(), row -> row);
      }
      for (int end = 0; items.areLinks() && end < 2; end++) {
        if (items.endTypes().get(end).equals(nodeType)) {
          int column = end;
          ends.add(new Nodes(items.column(end, uploads.lease()), null));
          writers.add(found -> writeEnd(found, column, entry.getValue()));
        }
      }
    }
    if (!ends.isEmpty()) {
      CompactionKernels.Compacted compacted =
          CompactionKernels.on(Device.cpu()).compact(nodes, ends, nodeCount, uploads.lease());
      for (int i = 0; i < ends.size(); i++) {
        writers.get(i).accept(compacted.rows().get(i).toIntArray());
      }
      nodes = compacted.nodes();
    }
    return nodes.map(ids -> uploads.lease().on(uploads.device(), ids));
  }

  private static void writeEnd(int[] found, int end, int[] pairs) {
    for (int link = 0; link < found.length; link++) {
      pairs[2 * link + end] = found[link];
    }
  }

  /** Every seed and every end of a link, each the root of its own tree. */
  private Nodes separate(String nodeType) {
    IntStream.Builder ids = IntStream.builder();
    IntStream.Builder trees = IntStream.builder();
    int tree = 0;
    int row = 0;
    for (Map.Entry<HostSeeds, int[]> entry : rows.entrySet()) {
      List<String> endTypes = entry.getKey().endTypes();
      int[] all = entry.getKey().ids().toIntArray();
      for (int i = 0; i < all.length; i++, tree++) {
        if (endTypes.get(i % endTypes.size()).equals(nodeType)) {
          ids.add(all[i]);
          trees.add(tree);
          entry.getValue()[i] = row++;
        }
      }
    }
    return new Nodes(
        uploads.ints(ids.build().toArray(), 1), uploads.ints(trees.build().toArray(), 1));
  }
}
