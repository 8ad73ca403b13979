package io.graphflux.cli;

import io.graphflux.dataset.Task;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.sampling.Temporal;
import io.graphflux.training.Metric;
import io.graphflux.training.Model;
import io.graphflux.training.Retrieval;
import io.graphflux.training.Scores;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The scores in the last line of {@code train}. */
final class TestResults {
  private static final int USUAL_K = 10;

  /** Ranking this many pairs takes about a minute on two cores. */
  private static final double MOST_PAIRS = 5e9;

  private TestResults() {}

  /** Errors may have any size, so they keep six digits, and other metrics four decimals. */
  static double round(Metric metric, double value) {
    return metric.isError() && Double.isFinite(value)
        ? new BigDecimal(value, new MathContext(6)).doubleValue()
        : Output.round(value, 4);
  }

  /** Recall and NDCG, unless they would take long and the metric does not ask for them. */
  static Map<String, Object> ofRetrieval(
      TrainingData loaded, Model model, Metric metric, @Nullable Temporal time, Output output) {
    ItemSet test = loaded.task().test().withTimes(time);
    Graph graph = loaded.graph();
    double pairs = 0;
    for (String name : test.types()) {
      EdgeType type = EdgeType.of(name);
      pairs +=
          (double) Math.min(test.size(name), graph.nodeCount(type.source()))
              * graph.nodeCount(type.destination());
    }
    if (metric.retrieved() == 0 && pairs > MOST_PAIRS) {
      output.notice(
          "Ranking all destinations for each source would take long. --metric recall@10 asks for it.");
      return Map.of();
    }
    int k = metric.retrieved() == 0 ? USUAL_K : metric.retrieved();
    Retrieval found = model.retrieve(graph, loaded.features(), test, k);
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("test_recall_at_" + k, round(metric, found.recall()));
    fields.put("test_ndcg_at_" + k, round(metric, found.ndcg()));
    fields.put("test_sources", found.sourceCount());
    return fields;
  }

  /** The usual ones for the kind of task, and its own metric. */
  static Map<String, Object> of(Task task, Metric metric, Scores scores) {
    Map<String, Double> values = new LinkedHashMap<>();
    boolean ranked = task.isLink() && !task.isRegression();
    if (task.isRegression()) {
      values.put("test_rmse", scores.rmse());
      values.put("test_mae", scores.mae());
    } else if (ranked) {
      values.put("test_auc", scores.rocAuc());
      values.put("test_mrr", scores.mrr());
      values.put("test_hits_at_50", scores.hitsAt(50));
    } else {
      values.put("test_accuracy", scores.microF1());
    }
    if (task.isLink() ? task.classifiesLinks() : !task.isMultilabel() && task.classCount() == 2) {
      values.put("test_auc", scores.rocAuc());
      values.put("test_pr_auc", scores.prAuc());
    }
    if (task.isMultilabel()) {
      values.put("test_micro_f1", scores.microF1());
      values.put("test_exact_match", scores.accuracy());
    }
    if (metric.retrieved() == 0) {
      values.putIfAbsent("test_" + metric.toString().replace("roc_", ""), metric.of(scores));
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    values.forEach((name, value) -> fields.put(name, round(metric, value)));
    if (ranked) {
      fields.put("test_links", scores.rankedCount());
      fields.put("test_negatives_per_link", Output.round(scores.negativesPerRank(), 1));
      fields.put(
          "test_ranked_against",
          scores.rankedCount() == 0
              ? "nothing"
              : scores.isPooled() ? "all negatives of a link's type" : "a link's own negatives");
    }
    return fields;
  }
}
