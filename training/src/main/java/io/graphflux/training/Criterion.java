package io.graphflux.training;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Batch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.autograd.Affine;
import io.graphflux.internal.autograd.Losses;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.items.ItemSet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A model's loss: a mean over the labels, weighted by their classes and by the column {@code
 * loss_weight}. Quantities are learned in deviations from the training set's mean, and predicted in
 * their own unit. Weights and quantities are worked out on the host.
 */
final class Criterion {
  private static final String WEIGHT = "loss_weight";

  private final Objective objective;
  private final double[] classWeights;
  private final @Nullable Consumer<float[]> sum;
  private final @Nullable Affine unit;

  /** The labels of one item type, with a weight each unless all count alike. */
  private record Targets(Tensor labels, float @Nullable [] weights) {
    double total() {
      float[] each = weights;
      return each == null
          ? (double) labels.rows() * labels.columns()
          : IntStream.range(0, each.length).mapToDouble(i -> each[i]).sum();
    }
  }

  Criterion(Parameters parameters, Model.Builder recipe) {
    objective = recipe.objective;
    classWeights = recipe.classWeights;
    sum = recipe.sum;
    unit = objective.isRegression() ? Affine.add(parameters, "unit", objective.count()) : null;
  }

  static Tensor labels(Batch batch, String itemType) {
    if (!batch.columnNames(itemType).contains("labels")) {
      throw Checks.refuse(
          "the seeds%s have no column \"labels\"; add one to the item set, or to predict whether links exist, add the stage sampleNegatives",
          Checks.ofType(itemType));
    }
    return batch.labels(itemType);
  }

  /** What a model gives for its head's rows: logits, or quantities in their own unit. */
  Value predictions(Tape tape, Value logits) {
    return unit == null ? logits : unit.apply(tape, logits);
  }

  /** Adds the mean loss over all seeds to {@code total}, and leaves its gradient on the tape. */
  void addLoss(Tape tape, Map<String, Value> logits, Batch batch, Tensor total) {
    Map<String, Targets> all = new LinkedHashMap<>();
    logits.keySet().forEach(type -> all.put(type, targets(tape, batch, type)));
    double count = all.values().stream().mapToDouble(Targets::total).sum();
    float scale = count > 0 ? 1f / (float) count : 0;
    all.forEach(
        (type, targets) -> {
          Value own = requireNonNull(logits.get(type));
          Tensor labels = targets.labels();
          Losses.Each losses =
              unit != null
                  ? Losses.squaredError(tape, own, labels, scale)
                  : objective.each() instanceof Objective.Classes
                      ? Losses.crossEntropy(tape, own, labels, scale)
                      : Losses.binaryCrossEntropy(tape, own, labels, scale);
          if (targets.weights() != null) {
            losses.weigh(tape, upload(tape, targets.weights(), labels));
          }
          losses.addTo(tape, own, total);
        });
  }

  private Targets targets(Tape tape, Batch batch, String type) {
    Tensor given = labels(batch, type);
    boolean classes = objective.each() instanceof Objective.Classes;
    boolean gaps = unit != null || (objective instanceof Objective.Graphs && !classes);
    boolean weighted = batch.columnNames(type).contains(WEIGHT);
    if ((!gaps && !weighted && classWeights.length == 0)
        || given.columns() != (classes ? 1 : objective.count())) {
      return new Targets(given, null);
    }
    float[] labels = tape.lease().onHost(given).toFloatArray();
    Tensor ofSeeds = weighted ? tape.lease().onHost(batch.column(type, WEIGHT)) : null;
    float[] moments = unit == null ? null : moments(tape, unit, batch);
    float[] weights = new float[labels.length];
    int columns = given.columns();
    for (int i = 0; i < labels.length; i++) {
      boolean unknown = classes ? labels[i] < 0 : gaps && Float.isNaN(labels[i]);
      float own = ofSeeds == null ? 1 : ofSeeds.getFloat(i / columns, 0);
      if (!(own >= 0 && own <= Float.MAX_VALUE) || Float.isInfinite(labels[i])) {
        throw Checks.refuse(
            "a seed has the label %s and the %s %s; give finite numbers, and no weight below 0",
            labels[i], WEIGHT, own);
      }
      weights[i] = unknown ? 0 : own * classWeight(labels[i], i % columns);
      if (unknown || moments != null) {
        labels[i] =
            unknown
                ? 0
                : (labels[i] - requireNonNull(moments)[columns + i % columns])
                    / moments[i % columns];
      }
    }
    return new Targets(gaps ? upload(tape, labels, given) : given, weights);
  }

  /** A label out of range is left for the loss to refuse. */
  private float classWeight(float label, int column) {
    if (classWeights.length > 0 && objective.each() instanceof Objective.Labels) {
      return label == 1 ? (float) classWeights[column] : 1;
    }
    return label >= 0 && label < classWeights.length ? (float) classWeights[(int) label] : 1;
  }

  /** The first step takes them from its item set, or from its batch if a stage gave the labels. */
  private float[] moments(Tape tape, Affine saved, Batch batch) {
    float[] moments = tape.lease().onHost(saved.table()).toFloatArray();
    if (moments[0] != 0) {
      return moments;
    }
    ItemSet items = (ItemSet) Trail.of(batch).source();
    List<Tensor> labels = new ArrayList<>();
    for (String type : batch.itemTypes()) {
      Tensor own = tape.lease().onHost(labels(batch, type));
      labels.add(
          items.types().contains(type) ? items.columns(type).getOrDefault("labels", own) : own);
    }
    moments = Affine.moments(labels, objective.count());
    if (sum != null) {
      moments = Replicas.mean(moments, sum);
    }
    saved.set(moments);
    return moments;
  }

  private static Tensor upload(Tape tape, float[] values, Tensor shape) {
    return new Uploads(tape.lease(), tape.device())
        .floats(values)
        .reshape(shape.rows(), shape.columns());
  }
}
