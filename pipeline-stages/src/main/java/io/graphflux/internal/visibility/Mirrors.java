package io.graphflux.internal.visibility;

import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Neighbors;
import io.graphflux.internal.Hash;
import io.graphflux.internal.cpu.Rows;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.graph.EdgeTest;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Finds the edge types that hold the reverses of another's edges. */
public final class Mirrors {
  private static final int EDGES_TRIED = 1000;
  private static final Pattern AFFIX =
      Pattern.compile("(?i)^(rev|reverse|inv)[_-]|[_-](rev|reverse|inv)$");

  private Mirrors() {}

  /**
   * A type between nodes of one kind is its own mirror. Another that runs backward is one if it is
   * named so; or, unless it is named after a third, if it is the only one between two kinds of
   * node, or most of its edges are the reverses of known links.
   */
  public static List<String> of(Graph graph, String type) {
    CscGraph whole = CscGraph.of(graph).root();
    return List.of(
        whole.derived(
            List.of(Mirrors.class, type),
            String[].class,
            () -> whole.now(version -> find(version, EdgeType.of(type)))));
  }

  /** Whether one of two types is named as the other's reverse. */
  static boolean areNamedAlike(String type, String other) {
    return stem(EdgeType.of(type)).equals(stem(EdgeType.of(other)));
  }

  private static String[] find(CscGraph graph, EdgeType type) {
    List<EdgeType> backward =
        graph.edgeTypes().stream().filter(other -> runsBackward(other, type)).toList();
    boolean alone = backward.size() == 1 && !runsBackward(type, type);
    List<Listed> sets =
        Origin.tasksOf(graph)
            .filter(task -> task.isLink() && backward.size() > 1)
            .flatMap(task -> task.listed(0, TaskSets.SPLITS).stream())
            .filter(set -> set.type().equals(type.name()))
            .toList();
    EdgeTest known = Links.of(sets, true, _ -> List.of(), null).ofType(type.name());
    Predicate<EdgeType> unnamed =
        other ->
            !isNamedAfterAnother(graph, other)
                && (alone || mostlyReverses(graph, other, type, known));
    return backward.stream()
        .filter(other -> stem(other).equals(stem(type)) || unnamed.test(other))
        .map(EdgeType::name)
        .toArray(String[]::new);
  }

  private static boolean runsBackward(EdgeType other, EdgeType type) {
    return other.source().equals(type.destination()) && other.destination().equals(type.source());
  }

  private static boolean isNamedAfterAnother(CscGraph graph, EdgeType type) {
    return !stem(type).equals(type.relation())
        && graph.edgeTypes().stream()
            .anyMatch(other -> runsBackward(other, type) && other.relation().equals(stem(type)));
  }

  private static String stem(EdgeType type) {
    return AFFIX.matcher(type.relation()).replaceAll("");
  }

  private static boolean mostlyReverses(
      CscGraph graph, EdgeType other, EdgeType type, EdgeTest known) {
    if (graph.edgeCount(other.name()) == 0) {
      return false;
    }
    if (graph.stored() != null) {
      return graph.edgeTypes().contains(type) && mostlyReversesOnStore(graph, other, type);
    }
    Rows rows = new Rows(graph.adjacency(other.name()));
    Rows forward = graph.edgeTypes().contains(type) ? new Rows(graph.adjacency(type.name())) : null;
    int found = 0;
    // A knowledge graph has a million pairs of types, so most must be given up early.
    for (int i = 0; i < EDGES_TRIED && (i < 32 || found > 0); i++) {
      long position = Hash.below(Hash.key(i), graph.edgeCount(other.name()));
      int from = rows.rowHolding(position);
      int to = rows.neighbor(position);
      found +=
          known.holds(from, to, Times.TIMELESS) || (forward != null && forward.contains(to, from))
              ? 1
              : 0;
    }
    return 2 * found > EDGES_TRIED;
  }

  /** A store cannot give edges at random, so this takes one from each of many nodes. */
  private static boolean mostlyReversesOnStore(CscGraph graph, EdgeType other, EdgeType type) {
    Tensor nodes =
        Tensor.of(TrainingChecks.spreadOver(graph.nodeCount(other.destination()), 8 * EDGES_TRIED));
    List<Neighbors> rows =
        graph.inEdges(other.name(), nodes).stream().filter(row -> row.count() > 0).toList();
    long found =
        EdgeLookup.run(
            graph,
            type.name(),
            edges ->
                rows.stream()
                    .filter(
                        row ->
                            edges.holds(
                                row.node(),
                                row.source((int) Hash.below(Hash.key(row.node()), row.count())),
                                Times.TIMELESS))
                    .count());
    return 2 * found > rows.size();
  }
}
