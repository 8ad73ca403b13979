package io.graphflux.internal.visibility;

import io.graphflux.graph.Graph;
import io.graphflux.internal.Hash;
import io.graphflux.internal.dataset.Contents;
import io.graphflux.internal.dataset.IdTable;
import io.graphflux.internal.graph.CscGraph;
import java.util.List;
import java.util.Optional;

/** The data set that a graph belongs to, for stages and models that are given only the graph. */
public record Origin(Contents contents, List<TaskSets> tasks) {
  private record IdsKey(String type) {}

  /** Makes {@link #of} find {@code contents} from its graph. */
  public static Origin attach(Contents contents) {
    Origin origin =
        new Origin(
            contents,
            contents.tasks().stream().map(task -> new TaskSets(task, contents.graph())).toList());
    contents.graph().attach(origin);
    return origin;
  }

  public static Optional<Origin> of(Graph graph) {
    return Optional.ofNullable((Origin) CscGraph.of(graph).origin());
  }

  /** The id that a node has in the user's files. */
  public static String nameOf(Graph graph, String type, int node) {
    return of(graph).map(origin -> origin.id(type, node)).orElse(Integer.toString(node));
  }

  /** A hash of the ids of a type's nodes, in their order. */
  public long idsHash(String type) {
    CscGraph graph = contents.graph();
    return graph.derived(
        new IdsKey(type),
        Long.class,
        () -> {
          long hash = 0;
          for (int node = 0; node < graph.nodeCount(type); node++) {
            hash = Hash.of(hash, id(type, node));
          }
          return hash;
        });
  }

  private String id(String type, int node) {
    IdTable ids = contents.ids().get(type);
    return String.valueOf(ids == null ? node : ids.id(node));
  }
}
