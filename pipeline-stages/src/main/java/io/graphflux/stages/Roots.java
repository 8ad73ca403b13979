package io.graphflux.stages;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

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
import io.graphflux.internal.visibility.HostSeeds;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The nodes that the first layer samples for, made from a batch's seeds. */
final class Roots {
  private final CscGraph graph;
  private final List<HostSeeds> seeds;
  private final Uploads uploads;

  /** By item type, the row of each seed or end of a link among the roots; on the host. */
  private final Map<String, Tensor> rows = new LinkedHashMap<>();

  private Roots(Batch batch, CscGraph graph) {
    this.seeds = HostSeeds.of(batch, graph);
    this.graph = graph;
    this.uploads = Uploads.into(batch);
    for (HostSeeds items : seeds) {
      rows.put(items.itemType(), onHost(items.count(), items.endTypes().size()));
    }
  }

  static Layers of(Batch batch, CscGraph graph, boolean disjoint) {
    WholeGraphs.requireNone(batch);
    Roots roots = new Roots(batch, graph);
    Map<String, Nodes> nodes = new LinkedHashMap<>();
    for (String type : graph.nodeTypes()) {
      nodes.put(type, disjoint ? roots.separate(type) : roots.shared(type));
    }
    return new Layers(graph, nodes, Ordered.mapValues(roots.rows, roots::onDevice), List.of());
  }

  /** Node seeds as they are, then the distinct ends of links. */
  private Nodes shared(String nodeType) {
    Tensor known = onHost(0, 1);
    List<Nodes> ends = new ArrayList<>();
    List<Consumer<Tensor>> writers = new ArrayList<>();
    for (HostSeeds items : seeds) {
      MemorySegment out = rowsOf(items);
      if (!items.areLinks() && items.itemType().equals(nodeType)) {
        known = items.column(0, uploads.lease());
        for (int row = 0; row < items.count(); row++) {
          out.setAtIndex(JAVA_INT, row, row);
        }
      }
      for (int end = 0; items.areLinks() && end < 2; end++) {
        if (items.endTypes().get(end).equals(nodeType)) {
          int column = end;
          ends.add(new Nodes(items.column(end, uploads.lease()), null));
          writers.add(found -> writeEnd(found, column, out));
        }
      }
    }
    Nodes nodes = new Nodes(known, null);
    if (!ends.isEmpty()) {
      CompactionKernels.Compacted compacted =
          CompactionKernels.on(Device.cpu())
              .compact(nodes, ends, graph.nodeCount(nodeType), uploads.lease());
      for (int i = 0; i < ends.size(); i++) {
        writers.get(i).accept(compacted.rows().get(i));
      }
      nodes = compacted.nodes();
    }
    return nodes.map(this::onDevice);
  }

  private static void writeEnd(Tensor found, int end, MemorySegment pairs) {
    MemorySegment values = found.segment();
    for (long link = 0; link < found.rows(); link++) {
      pairs.setAtIndex(JAVA_INT, 2 * link + end, values.getAtIndex(JAVA_INT, link));
    }
  }

  /** Every seed and every end of a link, each the root of its own tree. */
  private Nodes separate(String nodeType) {
    IntStream.Builder ids = IntStream.builder();
    IntStream.Builder trees = IntStream.builder();
    int tree = 0;
    int row = 0;
    for (HostSeeds items : seeds) {
      MemorySegment out = rowsOf(items);
      int[] all = items.ids().toIntArray();
      for (int i = 0; i < all.length; i++, tree++) {
        if (items.endTypes().get(i % items.endTypes().size()).equals(nodeType)) {
          ids.add(all[i]);
          trees.add(tree);
          out.setAtIndex(JAVA_INT, i, row++);
        }
      }
    }
    return new Nodes(
        uploads.ints(ids.build().toArray(), 1), uploads.ints(trees.build().toArray(), 1));
  }

  private MemorySegment rowsOf(HostSeeds items) {
    return requireNonNull(rows.get(items.itemType())).segment();
  }

  private Tensor onHost(int count, int columns) {
    return uploads.lease().allocate(Device.cpu(), DataType.INT32, count, columns);
  }

  private Tensor onDevice(Tensor tensor) {
    return uploads.lease().on(uploads.device(), tensor);
  }
}
