package io.graphflux.training;

import io.graphflux.dataset.Task;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** What a task is judged by, of which more is better. */
public final class Metric {
  /** Among this many, an untrained model has an MRR of 0.05. */
  private static final int RANKED_AMONG = 100;

  private final String name;
  private final int negatives;
  private final ToDoubleFunction<Scores> measure;

  private Metric(String name, int negatives, ToDoubleFunction<Scores> measure) {
    this.negatives = negatives;
    this.name = name;
    this.measure = measure;
  }

  /** The task's own metric, or if it names none, the usual one for its kind. */
  public static Metric of(Task task) {
    String usual = task.isLink() ? "roc_auc" : task.isMultilabel() ? "micro_f1" : "accuracy";
    return of(task.metric().orElse(usual), Objective.of(task));
  }

  /**
   * A metric by any usual spelling, such as {@code rocauc}, {@code ROC-AUC} or {@code Hits@20}.
   *
   * @throws IllegalArgumentException if it is unknown, or does not suit the objective
   */
  public static Metric of(String name, Objective objective) {
    String plain = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]|score$", "");
    boolean links = objective instanceof Objective.Links;
    boolean yesOrNo = !(objective instanceof Objective.Classes classes) || classes.count() == 2;
    if (!links && plain.matches("acc(uracy)?")) {
      return new Metric("accuracy", 1, Scores::accuracy);
    }
    if (!links
        && plain.matches(
            objective instanceof Objective.Labels ? "microf1|f1(micro)?" : "microf1|f1micro")) {
      return new Metric("micro_f1", 1, Scores::microF1);
    }
    if (yesOrNo && plain.matches("(roc)?auc|auc?roc")) {
      return new Metric("roc_auc", 1, Scores::rocAuc);
    }
    if (links && plain.equals("mrr")) {
      return new Metric("mrr", RANKED_AMONG, Scores::mrr);
    }
    if (links && plain.matches("hits?(at)?[1-9]\\d{0,5}")) {
      int k = Integer.parseInt(plain.replaceAll("\\D", ""));
      return new Metric("hits_at_" + k, Math.max(RANKED_AMONG, 2 * k), scores -> scores.hitsAt(k));
    }
    throw Checks.refuse(
        "the metric \"%s\" is unknown, or does not suit this task; name %s, as the task's metric or with --metric",
        Io.excerpt(name),
        links
            ? "roc_auc, mrr or hits@K"
            : yesOrNo ? "accuracy, micro_f1 or roc_auc" : "accuracy or micro_f1");
  }

  /** How many negatives to draw for each link, so that this metric means something. */
  public int negativesPerLink() {
    return negatives;
  }

  public double of(Scores scores) {
    return measure.applyAsDouble(scores);
  }

  /** {@code accuracy}, {@code micro_f1}, {@code roc_auc}, {@code mrr} or {@code hits_at_K}. */
  @Override
  public String toString() {
    return name;
  }
}
