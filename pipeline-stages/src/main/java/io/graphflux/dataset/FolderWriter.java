package io.graphflux.dataset;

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
record FolderWriter(DatasetDraft draft) {
  static void write(Contents contents, Path folder) {
    try (DatasetDraft draft = DatasetDraft.in(folder)) {
      new FolderWriter(draft).write(contents);
      draft.publish();
    } catch (IOException e) {
      throw Io.cannotWrite(folder, e);
    }
  }

  private void write(Contents contents) throws IOException {
    CscGraph graph = contents.graph();
    draft.name(contents.name());
    graph.nodeTypes().forEach(type -> draft.nodes(type, graph.nodeCount(type)));
    for (EdgeType type : graph.edgeTypes()) {
      draft.edges(type.name(), edges(graph.adjacency(type.name())));
    }
    for (FeatureKey key : graph.attributes()) {
      draft.attribute(key, draft.array(key.domain() + "-feature", graph.attribute(key), true));
    }
    for (FeatureKey key : contents.features().keys()) {
      String array = draft.array(key.domain() + "-feature", contents.features().get(key), false);
      draft.feature(key, array, contents.columnNames().getOrDefault(key, List.of()));
    }
    tasks(contents);
    contents.position().ifPresent(draft::position);
    for (Map.Entry<String, IdTable> entry : contents.ids().entrySet()) {
      entry.getValue().write(entry.getKey(), draft);
    }
  }

  void tasks(Contents contents) throws IOException {
    for (TaskData task : contents.tasks()) {
      task(task);
    }
  }

  private void task(TaskData task) throws IOException {
    DatasetDraft.Sets sets =
        draft.task(
            new TaskSpec(
                task.name(),
                task.graphLevel(),
                task.classCount(),
                task.classNames(),
                task.multilabel(),
                task.regression(),
                task.metric()));
    for (int split = 0; split < Metadata.SPLITS.size(); split++) {
      for (Map.Entry<String, Map<String, Tensor>> set : task.splits().get(split).get().entrySet()) {
        for (Map.Entry<String, Tensor> column : set.getValue().entrySet()) {
          String array =
              draft.array(Metadata.SPLITS.get(split), Feature.of(column.getValue()), true);
          sets.add(split, set.getKey(), column.getKey(), array);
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
