package io.graphflux.samples;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.graph.Neighbors;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.stages.VisibleGraph;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Each seed's {@code top} nodes by personalised PageRank, found by pushing (Andersen et al., 2006).
 * A walk steps from a node to the source of an in-edge, and from a dead end back to its seed.
 *
 * @param restart the chance of going back to the seed in each step
 * @param tolerance a node passes its mass on once it has this much for each in-edge
 */
public record PageRank(int top, double restart, double tolerance) {
  /** A node as one root sees it. */
  private static final class Visit {
    final int root;
    final int node;
    int ways = 1;
    @Nullable IntUnaryOperator next;
    double waiting;
    double score;
    boolean due;

    Visit(int root, int node) {
      this.root = root;
      this.node = node;
    }
  }

  public PageRank {
    Checks.atLeast("PageRank", "top", top, 1);
    if (!(restart >= 1e-3 && restart <= 1 && tolerance >= 1e-12 && tolerance <= 1)) {
      throw Checks.refuse(
          "PageRank: restart is %s and tolerance %s; use 0.001 to 1, and 1e-12 to 1",
          restart, tolerance);
    }
  }

  /** Adds the columns {@code ppr} and {@code ppr_scores}, best first and filled with -1 and 0. */
  public Stage<SeedBatch, SeedBatch> neighbors(Graph graph) {
    return Stage.blocking(
        "pageRank", batch -> addColumns(batch, new VisibleGraph(batch, graph, "")));
  }

  /** ShaDow with PageRank: each seed gets those nodes, and all edges among them. */
  public Stage<SeedBatch, SampledBatch> subgraphs(Graph graph) {
    return neighbors(graph)
        .then(Stages.addNodes(graph, "", "ppr", /* disjoint= */ true))
        .then(Stages.inducedSubgraph(graph, Sampler.uniform().disjoint()));
  }

  private SeedBatch addColumns(SeedBatch batch, VisibleGraph graph) {
    int[] nodes = new int[Math.multiplyExact(graph.roots().length, top)];
    float[] scores = new float[nodes.length];
    Arrays.fill(nodes, -1);
    for (Map<Integer, Visit> visits : push(graph)) {
      List<Visit> scored =
          new ArrayList<>(visits.values().stream().filter(at -> at.score > 0).toList());
      scored.sort(
          Comparator.<Visit>comparingDouble(at -> -at.score).thenComparingInt(at -> at.node));
      for (int rank = 0; rank < Math.min(top, scored.size()); rank++) {
        Visit at = scored.get(rank);
        nodes[at.root * top + rank] = at.node;
        scores[at.root * top + rank] = (float) at.score;
      }
    }
    int width = top * batch.seeds().columns();
    return batch
        .withColumn("ppr", Tensor.of(nodes).reshape(batch.seedCount(), width))
        .withColumn("ppr_scores", Tensor.ofFloats(scores).reshape(batch.seedCount(), width));
  }

  /** By root and node. All roots push in step, so that a round reads the graph once. */
  private List<Map<Integer, Visit>> push(VisibleGraph graph) {
    List<Map<Integer, Visit>> visits = new ArrayList<>();
    List<Visit> due = new ArrayList<>();
    for (int node : graph.roots()) {
      due.add(new Visit(due.size(), node));
      due.getLast().waiting = 1;
      visits.add(new HashMap<>(Map.of(node, due.getLast())));
    }
    while (!due.isEmpty()) {
      List<Visit> round = List.copyOf(due);
      due.clear();
      read(graph, round.stream().filter(at -> at.next == null).toList());
      for (Visit at : round) {
        at.due = false;
        if (at.next != null && hasEnough(at)) {
          double share = (1 - restart) * at.waiting / at.ways;
          at.score += restart * at.waiting;
          at.waiting = 0;
          for (int way = 0; way < at.ways; way++) {
            int node = at.next.applyAsInt(way);
            Visit to = visits.get(at.root).computeIfAbsent(node, id -> new Visit(at.root, id));
            to.waiting += share;
            if (!to.due && hasEnough(to)) {
              to.due = true;
              due.add(to);
            }
          }
        }
      }
    }
    return visits;
  }

  /** A seed always pushes once, however many edges it has. An unread node counts as having one. */
  private boolean hasEnough(Visit at) {
    return at.waiting >= Math.min(1, tolerance * at.ways);
  }

  private static void read(VisibleGraph graph, List<Visit> visits) {
    int[] roots = graph.roots();
    int[] from = visits.stream().mapToInt(at -> at.root).toArray();
    var rows = graph.inEdges(from, visits.stream().mapToInt(at -> at.node).toArray()).iterator();
    for (Visit at : visits) {
      Neighbors edges = rows.next().orElse(null);
      at.ways = edges == null ? 1 : edges.count();
      at.next = edges == null ? _ -> roots[at.root] : edges::source;
    }
  }
}
