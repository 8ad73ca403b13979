package io.graphflux.internal.pyg;

import io.graphflux.dataset.Task;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * PyG has a label for every node, where a task lists labels beside the nodes of each split.
 *
 * @param byRow whether some node is listed with different labels, as at several times. Then no node
 *     has one here, and only the seeds of a split get theirs.
 */
record LabelTables(Feature nodes, boolean byRow) {
  /** By node type. Classes are int64; a node in no split has class -1, or NaN for other labels. */
  static Map<String, LabelTables> of(Task task, Graph graph) {
    Map<String, LabelTables> tables = new LinkedHashMap<>();
    for (String type : graph.nodeTypes()) {
      List<ItemSet> sets =
          Stream.of(task.train(), task.validation(), task.test())
              .filter(set -> set.types().contains(type) && set.columns(type).containsKey("labels"))
              .toList();
      if (!sets.isEmpty()) {
        Tensor like = labels(sets.getFirst(), type);
        Feature table = unlabelled(graph.nodeCount(type), like);
        sets.forEach(set -> table.update(set.column(type, "seeds"), labels(set, type)));
        boolean byRow = sets.stream().anyMatch(set -> differ(table, set, type));
        tables.put(
            type, new LabelTables(byRow ? unlabelled(graph.nodeCount(type), like) : table, byRow));
      }
    }
    return tables;
  }

  private static boolean differ(Feature table, ItemSet set, String type) {
    Tensor kept = FeatureRows.read(table, set.column(type, "seeds").toIntArray());
    return kept.segment().mismatch(labels(set, type).segment()) >= 0;
  }

  static Tensor labels(ItemSet set, String type) {
    Tensor stored = set.column(type, "labels");
    return stored.dataType().isFloat()
        ? stored
        : Tensor.ofLongs(stored.toLongArray()).reshape(stored.rows(), stored.columns());
  }

  private static Feature unlabelled(int nodes, Tensor like) {
    Tensor table = Tensor.zeros(like.dataType(), nodes, like.columns());
    table.segment().fill((byte) -1); // All ones is both -1 and a NaN.
    return Feature.of(table);
  }
}
