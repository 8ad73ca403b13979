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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Each seed's {@code top} nodes by personalised PageRank, found by pushing (Andersen et al., 2006).
 * A walk steps from a node to the source of an in-edge, and from a dead end back to its seed.
 *
 * @param restart the chance of going back to the seed in each step
 * @param tolerance a node passes its mass on once it has this much for each in-edge
 */
public record PageRank(int top, double restart, double tolerance) {
  /** A node as one root sees it. */
  private record Visit(int root, int node) {
    @Override
    public int hashCode() {
      return root * 0x9E3779B9 + node; // The default collides often.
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
    int[] taken = new int[graph.roots().length];
    int[] nodes = new int[Math.multiplyExact(taken.length, top)];
    float[] scores = new float[nodes.length];
    Arrays.fill(nodes, -1);
    List<Map.Entry<Visit, Double>> ranked = new ArrayList<>(scores(graph).entrySet());
    ranked.sort(Map.Entry.comparingByValue(Comparator.reverseOrder()));
    for (Map.Entry<Visit, Double> score : ranked) {
      int root = score.getKey().root();
      if (taken[root] < top) {
        nodes[root * top + taken[root]] = score.getKey().node();
        scores[root * top + taken[root]++] = score.getValue().floatValue();
      }
    }
    int width = top * batch.seeds().columns();
    return batch
        .withColumn("ppr", Tensor.of(nodes).reshape(batch.seedCount(), width))
        .withColumn("ppr_scores", Tensor.ofFloats(scores).reshape(batch.seedCount(), width));
  }

  /**
   * All roots push in step, so that a round reads the graph once. The maps' order fixes the sums'.
   */
  private Map<Visit, Double> scores(VisibleGraph graph) {
    int[] roots = graph.roots();
    Map<Visit, Double> scores = new LinkedHashMap<>();
    Map<Visit, Double> waiting = new LinkedHashMap<>();
    for (int root = 0; root < roots.length; root++) {
      waiting.put(new Visit(root, roots[root]), 1.0);
    }
    Map<Visit, Optional<Neighbors>> read = new HashMap<>();
    for (boolean pushed = true; pushed; ) {
      pushed = false;
      List<Visit> due =
          waiting.keySet().stream()
              .filter(at -> waiting.getOrDefault(at, 0.0) >= tolerance)
              .toList();
      List<Visit> unread = due.stream().filter(at -> !read.containsKey(at)).toList();
      int[] from = unread.stream().mapToInt(Visit::root).toArray();
      var rows = graph.inEdges(from, unread.stream().mapToInt(Visit::node).toArray()).iterator();
      for (Visit at : due) {
        Neighbors edges = read.computeIfAbsent(at, _ -> rows.next()).orElse(null);
        int ways = edges == null ? 1 : edges.count();
        double mass = waiting.getOrDefault(at, 0.0);
        // A seed always pushes once, however many edges it has.
        if (mass >= Math.min(1, tolerance * ways)) {
          pushed = true;
          waiting.remove(at);
          scores.merge(at, restart * mass, Double::sum);
          for (int way = 0; way < ways; way++) {
            int next = edges == null ? roots[at.root()] : edges.source(way);
            waiting.merge(new Visit(at.root(), next), (1 - restart) * mass / ways, Double::sum);
          }
        }
      }
    }
    return scores;
  }
}
