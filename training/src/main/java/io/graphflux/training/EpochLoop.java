package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Counter;
import io.graphflux.internal.autograd.Finite;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.pipeline.Batches;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * One call of {@link Trainer#fit}. Its own state is tensors too, so a checkpoint is nothing but
 * named tensors.
 */
final class EpochLoop {
  static final String BEST = "best/";
  private static final String BEST_EPOCH = "loop/best-epoch";
  private static final String DIVERGED =
      "lower the learning rate, or remove NaN and huge values from the features";

  /** How far a validation metric may move when a run goes on with another device. */
  private static final double ROUNDING = 0.005;

  private final Trainer plan;
  private final Trainable model;
  private final @Nullable CheckpointFolder checkpoints;
  private final LossSum losses;
  private final Map<String, Tensor> best;
  private final Map<String, Tensor> own = new LinkedHashMap<>();
  private final Counter epochsDone = counter("loop/epochs");
  private final Counter batchesDone = counter("loop/batches");
  private final Counter bestEpoch = counter(BEST_EPOCH);
  private final Counter waitingSince = counter("loop/waiting-since");
  private final Counter bestScoreBits = counter("loop/best-score");
  private final Counter bestMetricBits = counter("loop/best-metric");

  EpochLoop(Trainer plan, @Nullable CheckpointFolder checkpoints, TensorLease lease) {
    this.plan = plan;
    this.model = plan.model;
    this.checkpoints = checkpoints;
    losses = new LossSum(lease);
    best =
        Ordered.mapValues(weightsAmong(model.save()), tensor -> lease.copy(tensor, Device.cpu()));
    best.forEach((name, tensor) -> own.put(BEST + name, tensor));
  }

  /** Overwrites {@code weights} with the best that a checkpoint holds. */
  static void restoreBest(Checkpoint file, Map<String, Tensor> weights) {
    Tensor epoch = Tensor.ofLongs(1);
    // A saved model has nothing but its best weights.
    if (file.names(BEST_EPOCH).findAny().isPresent()) {
      file.restore("", Map.of(BEST_EPOCH, epoch));
    }
    if (epoch.getLong(0, 0) == 0) {
      throw Checks.refuse(
          "the checkpoint %s is from within the first epoch, so it has no best weights; resume its training first",
          file.path());
    }
    file.names(BEST)
        .filter(name -> !weights.containsKey(name))
        .findFirst()
        .ifPresent(
            name -> {
              throw Checks.refuse(
                  "the checkpoint %s has the weights \"%s\", and this model has no place for them; use the data set and settings that it was trained with",
                  file.path(), name);
            });
    file.restore(BEST, weights);
  }

  /** Overwrites each of {@code to} with the tensor of its name. */
  static void copy(Map<String, Tensor> from, Map<String, Tensor> to) {
    to.forEach(
        (name, tensor) -> {
          Tensor source = Checks.known("saved tensor", name, from);
          if (!source.equals(tensor)) {
            DenseTensor.of(tensor).copyFrom(source);
          }
        });
  }

  /** Goes on from the newest checkpoint, if there is one, and ends with the best weights. */
  Trainer.Result run() {
    if (checkpoints != null) {
      try (Checkpoint saved = CheckpointFolder.newest(checkpoints.folder()).orElse(null)) {
        if (saved != null) {
          checkpoints.requireSameRun(saved);
          resume(saved);
        }
      }
    }
    long first = checkpoints == null ? countOn() : 0;
    while (epochsDone.get() < first + mostEpochs()
        && epochsDone.get() - waitingSince.get() < plan.patience) {
      int number = (int) epochsDone.get() + 1;
      plan.earlierEpochs = number;
      long start = System.nanoTime();
      double loss = train(number - 1);
      double seconds = (System.nanoTime() - start) / 1e9;
      requireFinite();
      double metric = plan.validation.getAsDouble();
      judge(number, Double.isNaN(metric) ? -loss : scoreOf(metric), metric);
      epochsDone.set(number);
      batchesDone.set(0);
      save();
      plan.onEpoch.accept(new Trainer.Epoch(number, loss, metric, seconds));
    }
    loadBest();
    plan.earlierBest = (int) bestEpoch.get();
    return new Trainer.Result(
        (int) epochsDone.get(),
        (int) bestEpoch.get(),
        Double.longBitsToDouble(bestMetricBits.get()));
  }

  /** Starts after the trainer's earlier epochs. The weights that they left are the ones to beat. */
  private int countOn() {
    int earlier = plan.earlierEpochs;
    epochsDone.set(earlier);
    waitingSince.set(earlier);
    double metric = earlier == 0 ? Double.NaN : plan.validation.getAsDouble();
    if (!Double.isNaN(metric)) {
      judge(earlier, scoreOf(metric), metric);
      bestEpoch.set(plan.earlierBest);
    }
    return earlier;
  }

  private int mostEpochs() {
    boolean blind = Double.isNaN(Double.longBitsToDouble(bestMetricBits.get()));
    return blind && plan.epochs == Integer.MAX_VALUE
        ? Trainer.EPOCHS_WITHOUT_VALIDATION
        : plan.epochs;
  }

  private double scoreOf(double metric) {
    return plan.lessIsBetter ? -metric : metric;
  }

  private double train(int epoch) {
    Flux<MiniBatch> pipeline = plan.items.epoch(epoch, batchesDone.get()).transform(plan.loader);
    try (Batches<MiniBatch> batches = Batches.of(pipeline.transform(plan.observers))) {
      for (MiniBatch batch : batches) {
        if (batch.seedCount() > 0 || plan.stepsWithoutSeeds()) {
          Trainable.Step step = model.step(batch);
          losses.add(step.loss());
          plan.onBatch.accept(batch, step);
        }
        batchesDone.set(batch.position().index() + 1);
        if (checkpoints != null && plan.savesAfter(batchesDone.get())) {
          requireFinite();
          save();
        }
      }
    }
    double loss = losses.take();
    if (!Double.isFinite(loss)) {
      throw Checks.refuse("train: the loss is %s in epoch %d; %s", loss, epoch + 1, DIVERGED);
    }
    return loss;
  }

  private void judge(int epoch, double score, double metric) {
    double bestScore = Double.longBitsToDouble(bestScoreBits.get());
    // F1 can lie at 0 for long while the model learns, so early zeros use up no patience, and of
    // zeros the later is the better.
    boolean idle = score == 0 && epoch <= 8L * plan.patience;
    if (idle) {
      waitingSince.set(epoch);
    }
    if (bestEpoch.get() == 0 || score > bestScore || (idle && bestScore == 0)) {
      waitingSince.set(epoch);
      bestEpoch.set(epoch);
      bestScoreBits.set(Double.doubleToLongBits(score));
      bestMetricBits.set(Double.doubleToLongBits(metric));
      copy(model.save(), best);
    }
  }

  /** The validation is any function, so only its score for the best weights can tell it again. */
  private void resume(Checkpoint saved) {
    restore(saved);
    if (bestEpoch.get() == 0) {
      return;
    }
    double before = Double.longBitsToDouble(bestMetricBits.get());
    loadBest();
    double measured = plan.validation.getAsDouble();
    boolean same =
        Double.compare(measured, before) == 0
            || Math.abs(measured - before) < ROUNDING * Math.max(1, Math.abs(before));
    // Release 0.1.0 measured otherwise, and a validation that draws anew cannot be told from
    // another.
    if (saved.hasFingerprints()
        && !same
        && Double.compare(plan.validation.getAsDouble(), measured) == 0) {
      throw Checks.refuse(
          "the checkpoint was made for another validation, which gave its best weights %s, not %s; %s",
          before, measured, CheckpointFolder.REMEDY);
    }
    restore(saved);
    if (!Double.isNaN(measured)) {
      bestScoreBits.set(Double.doubleToLongBits(scoreOf(measured)));
      bestMetricBits.set(Double.doubleToLongBits(measured));
    }
  }

  private void restore(Checkpoint saved) {
    Map<String, Tensor> state = model.save();
    saved.restore("", withOwn(state));
    Migration.restoreLoss(saved, batchesDone.get(), losses.state());
    model.load(state);
  }

  private void loadBest() {
    Map<String, Tensor> state = model.save();
    copy(best, weightsAmong(state));
    model.load(state);
  }

  /** A state that has diverged must not be scored, nor take the place of a good checkpoint. */
  private void requireFinite() {
    Map<String, Tensor> state = model.save();
    if (!Finite.sumOf(losses.state().values(), false)
        || !Finite.sumOf(state.values(), false)
        || !Finite.sumOf(weightsAmong(state).values(), true)) {
      throw Checks.refuse(
          "train: the weights are no longer finite in epoch %d; %s",
          epochsDone.get() + 1, DIVERGED);
    }
  }

  private void save() {
    if (checkpoints != null) {
      Description description = plan.ours == null ? Description.NONE : Description.of(plan.ours);
      plan.onCheckpoint.accept(checkpoints.save(withOwn(model.save()), description));
    }
  }

  private Map<String, Tensor> withOwn(Map<String, Tensor> state) {
    Map<String, Tensor> all = new LinkedHashMap<>(losses.state());
    all.putAll(own);
    state.forEach(
        (name, tensor) -> {
          if (all.put(name, tensor) != null) {
            throw Checks.refuse(
                "train: a checkpoint has its own \"%s\"; save it under another name", name);
          }
        });
    return all;
  }

  private Map<String, Tensor> weightsAmong(Map<String, Tensor> state) {
    Map<String, Tensor> weights = new LinkedHashMap<>(state);
    weights.keySet().removeIf(name -> !model.isWeight(name));
    return weights;
  }

  private Counter counter(String name) {
    Counter counter = new Counter(Tensor.ofLongs(0));
    own.put(name, counter.cell());
    return counter;
  }
}
