package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.internal.fit.Checkpoints;
import io.graphflux.internal.fit.EpochLoop;
import io.graphflux.internal.fit.Schedule;
import io.graphflux.internal.fit.Session;
import io.graphflux.internal.fit.Trainable;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Trains a model for epochs, stops when validation no longer improves, and leaves the model with
 * its best weights. It owns nothing. Not thread-safe. The model stays open: its builder's caller
 * closes it.
 */
public final class Trainer {
  /**
   * One finished epoch.
   *
   * @param number counted from 1
   * @param validationMetric NaN without validation
   * @param seconds of loading and training, without validation
   */
  public record Epoch(int number, double loss, double validationMetric, double seconds) {}

  /**
   * How training ended.
   *
   * @param epochs all that were trained, those before a resume included
   * @param bestEpoch the one whose weights the model now has
   */
  public record Result(int epochs, int bestEpoch, double validationMetric) {}

  private final Trainable<Scores> model;
  private final Function<DoubleSupplier, Session> sessions;
  private final Map<String, String> settings;
  private DoubleSupplier validation = () -> Double.NaN;
  private Consumer<Epoch> listener = _ -> {};
  private Schedule schedule = Schedule.DEFAULT;
  private @Nullable Path folder;

  /** {@code sessions} takes the validation; {@code settings} tell runs' checkpoints apart. */
  Trainer(
      Trainable<Scores> model,
      Function<DoubleSupplier, Session> sessions,
      Map<String, String> settings) {
    this.model = model;
    this.sessions = sessions;
    this.settings = settings;
  }

  /** Each epoch passes {@code items} through {@code loader}, and steps on every batch. */
  public static Trainer of(Model model, Items items, Stage<SeedBatch, MiniBatch> loader) {
    Trainable<Scores> learner = trainable(model);
    return new Trainer(
        learner,
        validation -> learner.sampled(items, loader, validation),
        Map.of("batches per epoch", Long.toString(items.batchCount())));
  }

  /** Measures the model after each epoch; more is better. Without it, the training loss decides. */
  public Trainer validation(DoubleSupplier metric) {
    validation = metric;
    return this;
  }

  /** The most epochs; by default there is no limit. */
  public Trainer epochs(int count) {
    schedule = new Schedule(count, schedule.patience(), schedule.checkpointBatches());
    return this;
  }

  /** Stops after this many epochs without a better one; 25 by default. */
  public Trainer patience(int epochs) {
    schedule = new Schedule(schedule.epochs(), epochs, schedule.checkpointBatches());
    return this;
  }

  /**
   * Saves to {@code folder} after each epoch and every {@code batches} within one, and goes on from
   * the newest checkpoint there. The result is an unbroken run's. A checkpoint of other data, items
   * or stages is refused; to tell, the loader makes the first batch once more. So is one whose best
   * weights get another score from this validation.
   */
  public Trainer checkpoints(Path folder, int batches) {
    schedule = new Schedule(schedule.epochs(), schedule.patience(), batches);
    this.folder = folder;
    return this;
  }

  /** Is told of each epoch, on the thread that trains. */
  public Trainer onEpoch(Consumer<Epoch> listener) {
    this.listener = listener;
    return this;
  }

  /** Trains, on this thread. */
  public Result fit() {
    Session session = sessions.apply(validation);
    Map<String, String> all = new TreeMap<>(model.description());
    all.putAll(settings);
    try (Checkpoints checkpoints =
        folder == null ? null : Checkpoints.open(folder, all, session.fingerprints())) {
      EpochLoop.End end = EpochLoop.run(session, schedule, checkpoints, Epoch::new, listener);
      return new Result(end.epochs(), end.bestEpoch(), end.validationMetric());
    }
  }

  @SuppressWarnings("unchecked") // Every model is ours.
  static Trainable<Scores> trainable(Model model) {
    return (Trainable<Scores>) model;
  }
}
