package io.graphflux.internal.fit;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Counter;
import io.graphflux.internal.autograd.Finite;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.TensorLease;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Trains a {@link Session} until its schedule ends, then puts the best weights back. Its own state
 * is tensors too, so a checkpoint is nothing but named tensors.
 */
public final class EpochLoop {
  private static final String BEST = "best/";
  private static final String BEST_EPOCH = "loop/best-epoch";
  private static final String DIVERGED =
      "lower the learning rate, or remove NaN and huge values from the features";

  /** How far a validation metric may move when a run goes on with another device. */
  private static final double ROUNDING = 0.005;

  private final Session session;
  private final Schedule schedule;
  private final @Nullable CheckpointStore checkpoints;
  private final Map<String, Tensor> own = new LinkedHashMap<>();
  private final Counter epochsDone = counter("loop/epochs");
  private final Counter batchesDone = counter("loop/batches");
  private final Counter bestEpoch = counter(BEST_EPOCH);
  private final Counter waitingSince = counter("loop/waiting-since");
  private final Counter bestScoreBits = counter("loop/best-score");
  private final Counter bestMetricBits = counter("loop/best-metric");

  private EpochLoop(Session session, Schedule schedule, @Nullable CheckpointStore checkpoints) {
    this.session = session;
    this.schedule = schedule;
    this.checkpoints = checkpoints;
  }

  /** Makes the caller's record of an epoch. */
  public interface Epochs<E> {
    E of(int number, double loss, double validationMetric, double seconds);
  }

  /** How training ended. */
  public record End(int epochs, int bestEpoch, double validationMetric) implements Serializable {}

  /** Goes on from the newest of {@code checkpoints}, if there is one. */
  public static <E> End run(
      Session session,
      Schedule schedule,
      @Nullable CheckpointStore checkpoints,
      Epochs<E> epochs,
      Consumer<E> listener) {
    EpochLoop loop = new EpochLoop(session, schedule, checkpoints);
    try (TensorLease lease = new TensorLease()) {
      loop.run(lease, epochs, listener);
    }
    return new End(
        (int) loop.epochsDone.get(),
        (int) loop.bestEpoch.get(),
        Double.longBitsToDouble(loop.bestMetricBits.get()));
  }

  /** Overwrites {@code weights} with the best that a checkpoint holds. */
  public static void restoreBest(CheckpointFile file, Map<String, Tensor> weights) {
    Tensor epoch = Tensor.ofLongs(0);
    file.restore("", Map.of(BEST_EPOCH, epoch));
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

  private <E> void run(TensorLease lease, Epochs<E> epochs, Consumer<E> listener) {
    Map<String, Tensor> weights = session.parameters().weights();
    Map<String, Tensor> best =
        Ordered.mapValues(weights, tensor -> lease.copy(tensor, Device.cpu()));
    best.forEach((name, tensor) -> own.put(BEST + name, tensor));
    if (checkpoints != null) {
      resume(checkpoints, best);
    }
    while (epochsDone.get() < schedule.epochs()
        && epochsDone.get() - waitingSince.get() < schedule.patience()) {
      int number = (int) epochsDone.get() + 1;
      long start = System.nanoTime();
      double loss = train(number - 1);
      double seconds = (System.nanoTime() - start) / 1e9;
      requireFinite();
      double metric = session.validate();
      double score = Double.isNaN(metric) ? -loss : metric;
      double bestScore = Double.longBitsToDouble(bestScoreBits.get());
      // F1 can lie at 0 for long while the model learns, so early zeros use up no patience, and of
      // zeros the later is the better.
      boolean idle = score == 0 && number <= 8L * schedule.patience();
      if (idle) {
        waitingSince.set(number);
      }
      if (bestEpoch.get() == 0 || score > bestScore || (idle && bestScore == 0)) {
        waitingSince.set(number);
        bestEpoch.set(number);
        bestScoreBits.set(Double.doubleToLongBits(score));
        bestMetricBits.set(Double.doubleToLongBits(metric));
        copy(weights, best);
      }
      epochsDone.set(number);
      batchesDone.set(0);
      save();
      listener.accept(epochs.of(number, loss, metric, seconds));
    }
    copy(best, weights);
  }

  /** The validation is any function, so only its score for the best weights can tell it again. */
  private void resume(CheckpointStore store, Map<String, Tensor> best) {
    boolean comparable = store.restore(state());
    if (bestEpoch.get() == 0) {
      return;
    }
    double saved = Double.longBitsToDouble(bestMetricBits.get());
    copy(best, session.parameters().weights());
    double measured = session.validate();
    boolean same = Double.compare(measured, saved) == 0 || Math.abs(measured - saved) < ROUNDING;
    // A validation that draws anew at each call cannot be told from another.
    if (comparable && !same && Double.compare(session.validate(), measured) == 0) {
      throw Checks.refuse(
          "the checkpoint was made for another validation, which gave its best weights %s, not %s; %s",
          saved, measured, Checkpoints.REMEDY);
    }
    boolean _ = store.restore(state());
    if (!Double.isNaN(measured)) {
      bestScoreBits.set(Double.doubleToLongBits(measured));
      bestMetricBits.set(Double.doubleToLongBits(measured));
    }
  }

  private double train(int epoch) {
    double loss =
        session.trainEpoch(
            epoch,
            batchesDone.get(),
            done -> {
              batchesDone.set(done);
              if (checkpoints != null && done % schedule.checkpointBatches() == 0) {
                requireFinite();
                save();
              }
            });
    if (!Double.isFinite(loss)) {
      throw Checks.refuse("train: the loss is %s in epoch %d; %s", loss, epoch + 1, DIVERGED);
    }
    return loss;
  }

  /** A state that has diverged must not be scored, nor take the place of a good checkpoint. */
  private void requireFinite() {
    Parameters model = session.parameters();
    if (!Finite.sumOf(model.state().values(), false, model.device())
        || !Finite.sumOf(model.weights().values(), true, model.device())) {
      throw Checks.refuse(
          "train: the weights are no longer finite in epoch %d; %s",
          epochsDone.get() + 1, DIVERGED);
    }
  }

  private void save() {
    if (checkpoints != null) {
      checkpoints.save(state());
    }
  }

  private Map<String, Tensor> state() {
    Map<String, Tensor> all = new LinkedHashMap<>(session.state());
    all.putAll(own);
    return all;
  }

  private Counter counter(String name) {
    Counter counter = new Counter(Tensor.ofLongs(0));
    own.put(name, counter.cell());
    return counter;
  }

  private static void copy(Map<String, Tensor> from, Map<String, Tensor> to) {
    from.forEach((name, tensor) -> DenseTensor.of(requireNonNull(to.get(name))).copyFrom(tensor));
  }
}
