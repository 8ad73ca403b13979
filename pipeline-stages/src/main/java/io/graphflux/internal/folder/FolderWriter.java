package io.graphflux.internal.folder;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.files.Io;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.TaskData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Writes what a data set holds as its folder. */
public record FolderWriter(FolderDraft draft, Listing listing) {

  public static void write(Contents contents, Path folder) {
    try (FolderDraft draft = FolderDraft.open(folder, false, List.of())) {
      new FolderWriter(draft, new Listing(draft)).write(contents);
      draft.publish();
    } catch (IOException e) {
      throw Io.cannotWrite(folder, e);
    }
  }

  private void write(Contents contents) throws IOException {
    CscGraph graph = contents.graph();
    graph.nodeTypes().forEach(type -> listing.nodes(type, graph.nodeCount(type)));
    for (EdgeType type : graph.edgeTypes()) {
      listing.edges(type.name(), edges(graph.adjacency(type.name())));
    }
    for (FeatureKey key : graph.attributes()) {
      Feature values = graph.attribute(key);
      String path = draft.table(key.domain() + "-feature", values, true);
      mark(values, listing.attribute(key, path));
    }
    for (FeatureKey key : contents.features().keys()) {
      Feature values = contents.features().get(key);
      List<String> columns = contents.columnNames().getOrDefault(key, List.of());
      mark(
          values,
          listing.feature(key, draft.table(key.domain() + "-feature", values, false), columns));
    }
    for (TaskData task : contents.tasks()) {
      task(task);
    }
    for (Map.Entry<String, IdTable> entry : contents.ids().entrySet()) {
      listing.ids(entry.getKey(), entry.getValue().write(draft));
    }
    Metadata _ = listing.write(contents.name());
  }

  private static void mark(Feature feature, Map<String, Object> entry) {
    if (feature.dataType() == DataType.BFLOAT16) {
      entry.put("dtype", "bfloat16");
    }
  }

  private void task(TaskData task) throws IOException {
    Listing.Task entry =
        listing.task(
            task.name(), task.classCount(), task.classNames(), task.multilabel(), task.link());
    entry.keys().putAll(Listing.mapping("metric", task.metric()));
    for (int split = 0; split < Metadata.SPLITS.size(); split++) {
      for (Map.Entry<String, Map<String, Tensor>> set : task.splits().get(split).get().entrySet()) {
        for (Map.Entry<String, Tensor> column : set.getValue().entrySet()) {
          String path =
              draft.table(Metadata.SPLITS.get(split), Feature.of(column.getValue()), true);
          entry.add(split, set.getKey(), column.getKey(), path);
        }
      }
    }
  }

  /** The edges in the order of their ids, which edge features follow. */
  private String edges(Adjacency edges) throws IOException {
    long count = edges.edgeCount();
    try (TensorLease lease = new TensorLease()) {
      Tensor list = lease.allocateTable(Device.cpu(), DataType.INT32, 2 * count, 1);
      Ids ends = new Ids(list);
      Ids indptr = new Ids(edges.indptr());
      Ids sources = new Ids(edges.indices());
      Ids ids = new Ids(edges.edgeIds());
      for (long node = 0; node < edges.destinationCount(); node++) {
        for (long at = indptr.get(node); at < indptr.get(node + 1); at++) {
          ends.set(ids.get(at), sources.get(at));
          ends.set(count + ids.get(at), node);
        }
      }
      return draft.array(
          "edges", DataType.INT32, new long[] {2, count}, out -> out.write(list.segment()));
    }
  }
}
