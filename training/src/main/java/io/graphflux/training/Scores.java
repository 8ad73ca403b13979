package io.graphflux.training;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Batch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.autograd.Finite;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects logits and labels, and gives metrics as scikit-learn and OGB define them. A metric with
 * nothing to measure is NaN, and a logit that is not finite is refused. It copies what it needs
 * from the host tensors that it is given. Not thread-safe.
 */
public final class Scores {
  private static final int ROWS_AT_ONCE = 1 << 14;

  private record Rivals(String itemType, @Nullable Long index) {}

  private final Objective objective;
  private final boolean mayLackLabels;
  private final int columns;

  /** One per label; a single one for links or two classes; none for more classes. */
  private final List<Ranking> rankings;

  /** Numbers the sets of rivals, by item type and index; the index is null for a whole type. */
  private final Map<Rivals, Integer> groups = new HashMap<>();

  private final BitSet hasPositive = new BitSet();

  /** For each group, that of its whole type. */
  private final List<Integer> typeGroups = new ArrayList<>();

  private boolean pooled;
  private long seeds;
  private long exact;
  private long truePositives;
  private long mistakes;
  private long quantities;
  private double squaredErrors;
  private double absoluteErrors;

  private Scores(Objective objective) {
    this.objective = objective.each();
    mayLackLabels = objective instanceof Objective.Graphs;
    columns = objective.count();
    int ranked =
        this.objective instanceof Objective.Classes
            ? (columns == 2 ? 1 : 0)
            : objective.isRegression() ? 0 : columns;
    rankings = Stream.generate(Ranking::new).limit(ranked).toList();
  }

  /** Starts with no predictions, for {@link #add}. */
  public static Scores of(Objective objective) {
    return new Scores(objective);
  }

  /** Scores the labelled nodes of {@code items} by the logits that {@link Model#infer} gave. */
  public static Scores of(Objective objective, FeatureStore outputs, ItemSet items) {
    Scores scores = Scores.of(objective);
    for (String type : items.types()) {
      for (long from = 0; from < items.size(type); from += ROWS_AT_ONCE) {
        long count = Math.min(ROWS_AT_ONCE, items.size(type) - from);
        Feature logits = outputs.get(FeatureKey.node(type, Model.OUTPUT));
        try (TensorLease lease = new TensorLease()) {
          Tensor ids = items.column(type, "seeds").slice(from, count);
          Ids.requireInRange("Scores", ids, logits.rows());
          scores.add(
              type,
              lease.onHost(FeatureRows.read(lease, Device.cpu(), logits, ids)),
              items.column(type, "labels").slice(from, count));
        }
      }
    }
    return scores;
  }

  /**
   * Adds a row of logits and of labels per seed. A link competes with all negatives of its type.
   */
  public void add(String itemType, Tensor logits, Tensor labels) {
    int group = groupOf(new Rivals(itemType, null));
    add(logits, labels, _ -> group);
  }

  /**
   * Adds links, each competing with the negatives of its type that have the same index. An index
   * has one positive: another takes it over, so that batches may each count from 0.
   */
  public void addRanked(String itemType, Tensor logits, Tensor labels, Tensor indexes) {
    add(
        logits,
        labels,
        row -> {
          Rivals rivals = new Rivals(itemType, indexes.getLong(row, 0));
          if (labels.getFloat(row, 0) > 0.5f) {
            if (hasPositive.get(groupOf(rivals))) {
              groups.remove(rivals);
            }
            hasPositive.set(groupOf(rivals));
          }
          return groupOf(rivals);
        });
  }

  /** Adds a batch's seeds of one type, ranked if they are links with indexes. */
  void add(Batch batch, String itemType, Tensor logits) {
    TensorLease lease = BaseBatch.of(batch).lease();
    Tensor labels = lease.onHost(Criterion.labels(batch, itemType));
    if (objective instanceof Objective.Links && batch.columnNames(itemType).contains("indexes")) {
      addRanked(itemType, logits, labels, lease.onHost(batch.column(itemType, "indexes")));
    } else {
      add(itemType, logits, labels);
    }
  }

  /** Ranks each link among all negatives of its type from now on, and returns these scores. */
  public Scores pool() {
    pooled = true;
    return this;
  }

  /** The share of seeds whose class, or whole set of labels, is right. */
  public double accuracy() {
    requireRegression(false);
    return (double) exact / seeds;
  }

  /** F1 over all yes-or-no decisions. For classes it is the accuracy. */
  public double microF1() {
    requireRegression(false);
    return seeds == 0
        ? Double.NaN
        : 2.0 * truePositives / Math.max(1, 2 * truePositives + mistakes);
  }

  /**
   * The chance that a positive outscores a negative, with ties as half: for links, two classes, or
   * as the mean over the labels that have both.
   */
  public double rocAuc() {
    return mean(ranked().stream().mapToDouble(Ranking::rocAuc).filter(Double::isFinite));
  }

  /**
   * The area under the curve of precision by recall, as average precision: of the rarer of two
   * classes, of nodes or of links, or as the mean over the labels that have both values.
   */
  public double prAuc() {
    boolean ofRarer = !(objective instanceof Objective.Labels);
    return mean(
        ranked().stream()
            .mapToDouble(ranking -> ranking.averagePrecision(ofRarer))
            .filter(Double::isFinite));
  }

  /** The root of the mean squared error, over all known quantities. */
  public double rmse() {
    requireRegression(true);
    return Math.sqrt(squaredErrors / (double) quantities);
  }

  /** The mean absolute error. */
  public double mae() {
    requireRegression(true);
    return absoluteErrors / (double) quantities;
  }

  /** The mean of 1 over each positive's rank among its negatives. A tie costs half a place. */
  public double mrr() {
    return mean(places().mapToDouble(place -> 1 / place.rank()));
  }

  /**
   * The share of positives among the first {@code k}. One that has negatives of its own needs a
   * rank of at most {@code k}; one that shares them must beat the {@code k}th best outright. A
   * positive with fewer than {@code k} negatives could not miss, and is left out.
   */
  public double hitsAt(int k) {
    Checks.atLeast("hitsAt", "k", k, 1);
    return mean(
        places()
            .filter(place -> place.rivals() >= k)
            .map(place -> isShared(place) ? place.above() + place.tied() < k : place.rank() <= k)
            .mapToDouble(hit -> hit ? 1 : 0));
  }

  /** The positives that {@link #mrr} covers: those with a negative to be ranked against. */
  public long rankedCount() {
    return places().count();
  }

  /** The mean number of negatives that each of those is ranked against. */
  public double negativesPerRank() {
    return mean(places().mapToDouble(Ranking.Place::rivals));
  }

  /** Whether positives are ranked among all negatives of their type, and not among their own. */
  public boolean isPooled() {
    return places().allMatch(this::isShared);
  }

  private boolean isShared(Ranking.Place place) {
    return typeGroups.get(place.group()) == place.group();
  }

  private Stream<Ranking.Place> places() {
    return ranked().stream()
        .flatMap(ranking -> ranking.places(group -> pooled ? typeGroups.get(group) : group));
  }

  private static double mean(DoubleStream values) {
    return values.average().orElse(Double.NaN);
  }

  private int groupOf(Rivals rivals) {
    if (!groups.containsKey(rivals)) {
      typeGroups.add(
          rivals.index() == null
              ? typeGroups.size()
              : groupOf(new Rivals(rivals.itemType(), null)));
      groups.put(rivals, typeGroups.size() - 1);
    }
    return requireNonNull(groups.get(rivals));
  }

  private void add(Tensor logits, Tensor labels, IntUnaryOperator groupOfRow) {
    int labelColumns = objective instanceof Objective.Classes ? 1 : columns;
    if (logits.columns() != columns
        || labels.columns() != labelColumns
        || labels.rows() != logits.rows()) {
      throw Checks.refuse(
          "Scores: the logits are %s and the labels %s; give rows of %d and of %d for each seed",
          logits, labels, columns, labelColumns);
    }

    Finite.require(logits, row -> "Scores: a logit of row " + row);
    float[] values = logits.toFloatArray();
    for (int row = 0; row < logits.rows(); row++) {
      int group = groupOfRow.applyAsInt(row);
      if (objective instanceof Objective.Classes) {
        addClass(values, row * columns, labels.getLong(row, 0), group);
      } else if (objective.isRegression()) {
        addQuantities(values, labels, row);
      } else {
        addDecisions(values, labels, row, group);
      }
    }
  }

  private void addClass(float[] logits, int at, long label, int group) {
    if (label >= columns) {
      throw Checks.refuse(
          "Scores: the label %d is outside the range %s; give the model more classes, or correct"
              + " the label",
          label, Checks.range(columns));
    }
    if (label < 0) {
      return;
    }
    int guess = likeliest(logits, at);
    seeds++;
    exact += guess == label ? 1 : 0;
    truePositives += guess == label ? 1 : 0;
    mistakes += guess == label ? 0 : 2;
    if (columns == 2) {
      rankings.getFirst().add(logits[at + 1] - logits[at], label == 1, group);
    }
  }

  private void addDecisions(float[] logits, Tensor labels, int row, int group) {
    long before = mistakes;

    for (int column = 0; column < columns; column++) {
      float logit = logits[row * columns + column];
      float label = labels.getFloat(row, column);
      if (mayLackLabels && Float.isNaN(label)) {
        continue;
      }
      if (label != 0 && label != 1) {
        throw Checks.refuse("Scores: a label is %s; give 1 for yes and 0 for no", label);
      }
      boolean positive = label == 1;
      boolean predicted = logit > 0;
      truePositives += positive && predicted ? 1 : 0;
      mistakes += positive == predicted ? 0 : 1;
      rankings.get(column).add(logit, positive, group);
    }
    seeds++;
    exact += mistakes == before ? 1 : 0;
  }

  private void addQuantities(float[] predicted, Tensor labels, int row) {
    for (int column = 0; column < columns; column++) {
      double error = predicted[row * columns + column] - labels.getDouble(row, column);
      if (Double.isInfinite(error)) {
        throw Checks.refuse("Scores: a label is infinite; give a number, or NaN for none");
      }
      if (!Double.isNaN(error)) {
        quantities++;
        squaredErrors += error * error;
        absoluteErrors += Math.abs(error);
      }
    }
  }

  private void requireRegression(boolean wanted) {
    if (objective.isRegression() != wanted) {
      throw Checks.refuse(
          "Scores: that metric does not suit %s; use %s",
          objective, wanted ? "accuracy or rocAuc" : "rmse or mae");
    }
  }

  private int likeliest(float[] logits, int at) {
    int best = 0;
    for (int column = 1; column < columns; column++) {
      best = logits[at + column] > logits[at + best] ? column : best;
    }
    return best;
  }

  private List<Ranking> ranked() {
    requireRegression(false);
    if (rankings.isEmpty()) {
      throw Checks.refuse(
          "Scores: ranking metrics need two classes, not %d; use accuracy", columns);
    }
    return rankings;
  }
}
