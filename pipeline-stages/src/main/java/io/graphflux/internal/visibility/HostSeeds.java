package io.graphflux.internal.visibility;

import io.graphflux.batch.Batch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.memory.BriefAccess;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.util.Arrays;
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
    BriefAccess.run(() -> checked.requireIn(graph));
    return checked;
  }

  private void requireIn(Graph graph) {
    Ids values = new Ids(ids);
    for (int end = 0; end < ids.columns(); end++) {
      String nodeType = endTypes.get(end);
      int nodeCount = graph.nodeCount(nodeType);
      for (long row = 0; row < ids.rows(); row++) {
        long id = values.get(row * ids.columns() + end);
        if (id < 0 || id >= nodeCount) {
          throw Checks.refuse(
              "the seed id %d is outside the range %s of nodes%s; use ids of this graph",
              id, Checks.range(nodeCount), Checks.ofType(nodeType));
        }
      }
    }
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
    int[] all = ids.toIntArray();
    int[] column = new int[count()];
    Arrays.setAll(column, row -> all[row * endTypes.size() + end]);
    return new Uploads(lease, Device.cpu()).ints(column, 1);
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
