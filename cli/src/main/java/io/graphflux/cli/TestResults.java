package io.graphflux.cli;

import io.graphflux.dataset.Task;
import io.graphflux.training.Metric;
import io.graphflux.training.Scores;
import java.util.LinkedHashMap;
import java.util.Map;

/** The scores in the last line of {@code train}. */
final class TestResults {
  private TestResults() {}

  /** The usual ones for the kind of task, and its own metric. */
  static Map<String, Object> of(Task task, Metric metric, Scores scores) {
    Map<String, Double> values = new LinkedHashMap<>();
    if (task.isLink()) {
      values.put("test_auc", scores.rocAuc());
      values.put("test_mrr", scores.mrr());
      values.put("test_hits_at_50", scores.hitsAt(50));
    } else {
      values.put("test_accuracy", scores.microF1());
    }
    if (task.isMultilabel()) {
      values.put("test_micro_f1", scores.microF1());
      values.put("test_exact_match", scores.accuracy());
    }
    values.putIfAbsent("test_" + metric.toString().replace("roc_", ""), metric.of(scores));
    Map<String, Object> fields = new LinkedHashMap<>();
    values.forEach((name, value) -> fields.put(name, Output.round(value, 4)));
    if (task.isLink()) {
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
