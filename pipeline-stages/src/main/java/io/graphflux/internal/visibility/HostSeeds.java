package io.graphflux.internal.visibility;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.graphflux.batch.Batch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * One item type's seeds, on the host and checked against a graph. Seeds are few, so stages do their
 * bookkeeping here, and no kernel on any device meets an id out of range.
 *
 * @param endTypes the node type of each column: one for nodes, two for links
 */
public record HostSeeds(String itemType, Tensor ids, List<String> endTypes) {
  public static List<HostSeeds> of(Batch batch, Graph graph) {
    TensorLease lease = BaseBatch.of(batch).lease();
    return batch.itemTypes().stream()
        .map(type -> checked(type, lease.onHost(batch.seeds(type)), graph))
        .toList();
  }

  public static HostSeeds checked(String itemType, Tensor seeds, Graph graph) {
    HostSeeds checked = new HostSeeds(itemType, seeds, endTypes(itemType, seeds.columns()));
    Ids ids = new Ids(seeds);
    for (int end = 0; end < seeds.columns(); end++) {
      String nodeType = checked.endTypes.get(end);
      int nodeCount = graph.nodeCount(nodeType);
      for (long row = 0; row < seeds.rows(); row++) {
        long id = ids.get(row * seeds.columns() + end);
        if (id < 0 || id >= nodeCount) {
          throw Checks.refuse(
              "the seed id %d is outside the range %s of nodes%s; use ids of this graph",
              id, Checks.range(nodeCount), Checks.ofType(nodeType));
        }
      }
    }
    return checked;
  }

  private static List<String> endTypes(String itemType, int columns) {
    if (columns == 1) {
      return List.of(itemType);
    }
    EdgeType type = EdgeType.of(itemType);
    return List.of(type.source(), type.destination());
  }

  public boolean areLinks() {
    return endTypes.size() == 2;
  }

  public int count() {
    return (int) ids.rows();
  }

  /** The nodes, or one end of the links. */
  public Tensor column(int end, TensorLease lease) {
    Tensor column = lease.allocate(Device.cpu(), DataType.INT32, count(), 1);
    MemorySegment from = ids.segment();
    MemorySegment to = column.segment();
    for (long row = 0; row < ids.rows(); row++) {
      to.setAtIndex(JAVA_INT, row, from.getAtIndex(JAVA_INT, row * endTypes.size() + end));
    }
    return column;
  }

  /** The link seeds among {@code seeds}, for a stage that has nothing to do without any. */
  public static List<HostSeeds> links(List<HostSeeds> seeds) {
    List<HostSeeds> links = seeds.stream().filter(HostSeeds::areLinks).toList();
    if (links.isEmpty()) {
      throw Checks.refuse(
          "the seeds are nodes; this stage needs links, which are seeds with two columns");
    }
    return links;
  }
}
