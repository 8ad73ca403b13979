package io.graphflux.training;

import io.graphflux.dataset.Task;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** What a task is judged by. More is better, unless it {@link #isError}. */
public final class Metric {
  /** Among this many, an untrained model has an MRR of 0.05. */
  private static final int RANKED_AMONG = 100;

  /**
   * A class is rare below this share, and accuracy would then favour a model that never predicts
   * it.
   */
  private static final double RARE = 0.1;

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
    Objective objective = Objective.of(task);
    return of(task.metric().orElseGet(() -> usual(objective, task)), objective);
  }

  private static String usual(Objective objective, Task task) {
    if (objective.isRegression()) {
      return "rmse";
    }
    if (objective.each() instanceof Objective.Labels) {
      return "micro_f1";
    }
    boolean links = objective.isForLinks();
    boolean twoClasses = links ? task.classifiesLinks() : objective.count() == 2;
    long[] counts = twoClasses ? ClassWeights.counts(objective, task.train()) : new long[2];
    boolean rare = Math.min(counts[0], counts[1]) < RARE * (double) (counts[0] + counts[1]);
    return rare ? "pr_auc" : links ? "roc_auc" : "accuracy";
  }

  /**
   * A metric by any usual spelling, such as {@code rocauc}, {@code ROC-AUC} or {@code Hits@20}.
   *
   * @throws IllegalArgumentException if it is unknown, or does not suit the objective
   */
  public static Metric of(String name, Objective task) {
    Objective objective = task.each();
    String plain = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]|score$", "");
    if (objective.isRegression()) {
      return switch (plain) {
        case "rmse", "rootmeansquarederror" -> new Metric("rmse", 1, Scores::rmse);
        case "mae", "meanabsoluteerror" -> new Metric("mae", 1, Scores::mae);
        default -> throw unsuited(name, "rmse or mae");
      };
    }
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
    if (yesOrNo && plain.matches("prauc|auc?prc?|ap|averageprecision")) {
      return new Metric("pr_auc", 1, Scores::prAuc);
    }
    if (links && plain.matches("(recall|ndcg)(at)?[1-9]\\d{0,5}")) {
      String own = plain.replaceAll("(at)?(\\d+)", "_at_$2");
      return new Metric(
          own,
          1,
          _ -> {
            throw Checks.refuse(
                "%s ranks all destinations; measure it on what Model.retrieve gives", own);
          });
    }
    if (links && plain.equals("mrr")) {
      return new Metric("mrr", RANKED_AMONG, Scores::mrr);
    }
    if (links && plain.matches("hits?(at)?[1-9]\\d{0,5}")) {
      int k = Integer.parseInt(plain.replaceAll("\\D", ""));
      return new Metric("hits_at_" + k, Math.max(RANKED_AMONG, 2 * k), scores -> scores.hitsAt(k));
    }
    throw unsuited(
        name,
        links
            ? "roc_auc, pr_auc, mrr, hits@K, recall@K or ndcg@K"
            : yesOrNo ? "accuracy, micro_f1, roc_auc or pr_auc" : "accuracy or micro_f1");
  }

  private static IllegalArgumentException unsuited(String name, String suited) {
    return Checks.refuse(
        "the metric \"%s\" is unknown, or does not suit this task; name %s, as the task's metric or with --metric",
        Io.excerpt(name), suited);
  }

  /** Whether less is better. */
  public boolean isError() {
    return name.equals("rmse") || name.equals("mae");
  }

  /** The K of recall@K or ndcg@K, which are measured on a {@link Retrieval}; 0 for the others. */
  public int retrieved() {
    return name.matches("(recall|ndcg).*") ? Integer.parseInt(name.replaceAll("\\D", "")) : 0;
  }

  /** How many negatives to draw for each link, so that this metric means something. */
  public int negativesPerLink() {
    return negatives;
  }

  public double of(Scores scores) {
    return measure.applyAsDouble(scores);
  }

  public double of(Retrieval retrieval) {
    if (retrieval.k() != retrieved()) {
      throw Checks.refuse(
          "the metric %s is not measured on the first %d destinations; ask for its own",
          name, retrieval.k());
    }
    return name.startsWith("recall") ? retrieval.recall() : retrieval.ndcg();
  }

  /** Such as {@code accuracy}, {@code roc_auc} or {@code hits_at_50}. */
  @Override
  public String toString() {
    return name;
  }
}
