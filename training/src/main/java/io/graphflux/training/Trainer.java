package io.graphflux.training;

import io.graphflux.batch.BatchPosition;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Activity;
import io.graphflux.pipeline.Stage;
import io.graphflux.stages.Stages;
import java.io.PrintStream;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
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
  public record Result(int epochs, int bestEpoch, double validationMetric)
      implements Serializable {}

  static final String METHOD = "the method";
  static final String SAMPLED = "sampled batches";
  static final String REPLICAS = "replicas";
  static final String HISTORIES = "histories";

  /** The most epochs by default if validation gives nothing, since the loss can fall for ever. */
  public static final int EPOCHS_WITHOUT_VALIDATION = 100;

  /** A shorter epoch is not worth lines of its own. */
  private static final int BATCHES_TO_SHOW = 100;

  final Trainable model;
  final Items items;
  final Stage<SeedBatch, MiniBatch> loader;
  Stage<MiniBatch, MiniBatch> observers = batches -> batches;
  DoubleSupplier validation = () -> Double.NaN;
  boolean lessIsBetter;
  BiConsumer<MiniBatch, Trainable.Step> onBatch = (_, _) -> {};
  Consumer<Epoch> onEpoch = _ -> {};
  Consumer<Path> onCheckpoint = _ -> {};
  int epochs = Integer.MAX_VALUE;
  int patience = 25;

  /**
   * The epochs of earlier calls of {@link #fit}, which a run without checkpoints counts on from.
   */
  int earlierEpochs;

  int earlierBest;

  final @Nullable Model ours;
  private final Map<String, String> method;
  private final Supplier<Map<String, String>> fingerprints;
  private final Map<String, String> settings = new TreeMap<>();
  private @Nullable Path folder;
  private int checkpointBatches = Integer.MAX_VALUE;

  /** {@code ours} is the model behind {@code model}, unless that is a user's. */
  Trainer(
      Trainable model,
      @Nullable Model ours,
      Items items,
      Stage<SeedBatch, MiniBatch> loader,
      Map<String, String> method,
      Supplier<Map<String, String>> fingerprints) {
    this.model = model;
    this.ours = ours;
    this.items = items;
    this.loader = loader;
    this.method = new TreeMap<>(method);
    this.fingerprints = fingerprints;
  }

  /**
   * Each epoch passes {@code items} through {@code loader}, and steps on every batch that has a
   * seed.
   */
  public static Trainer of(Trainable model, Items items, Stage<SeedBatch, MiniBatch> loader) {
    Model ours = model instanceof Model own ? own : null;
    String kind = ours != null && ours.replicas != null ? REPLICAS : SAMPLED;
    Map<String, String> method =
        Map.of(METHOD, kind, "batches per epoch", Long.toString(items.batchCount()));
    return new Trainer(
        model, ours, items, loader, method, () -> Fingerprints.of(model, items, loader));
  }

  /** Measures the model after each epoch; more is better. Without it, the training loss decides. */
  public Trainer validation(DoubleSupplier metric) {
    if (ours != null && ours.objective.isRegression()) {
      throw Checks.refuse(
          "train: validation takes more for better, and would pick the largest error of a regression; use validationError");
    }
    validation = metric;
    lessIsBetter = false;
    return this;
  }

  /** The same for a measure of which less is better. */
  public Trainer validationError(DoubleSupplier error) {
    validation = error;
    lessIsBetter = true;
    return this;
  }

  /** The most epochs; by default, with validation, there is no limit. */
  public Trainer epochs(int count) {
    epochs = Checks.atLeast("train", "the number of epochs", count, 1);
    return this;
  }

  /** Stops after this many epochs without a better one; 25 by default. */
  public Trainer patience(int epochs) {
    patience = Checks.atLeast("train", "the early stopping patience", epochs, 1);
    return this;
  }

  /**
   * Saves to {@code folder} after each epoch and every {@code batches} within one, and goes on from
   * the newest checkpoint there. The result is an unbroken run's. A checkpoint of other data, items
   * or stages is refused; to tell, the loader makes the first batch once more. So is one whose best
   * weights get another score from this validation.
   */
  public Trainer checkpoints(Path folder, int batches) {
    checkpointBatches =
        Checks.atLeast("train", "the number of batches between checkpoints", batches, 1);
    this.folder = folder;
    return this;
  }

  /**
   * Records what else decides the result, such as the learning rate of a model of your own. A
   * checkpoint that has another value under this name is refused.
   */
  public Trainer setting(String name, Object value) {
    settings.put(name, value.toString());
    return this;
  }

  /** Adds a listener for each epoch. All listeners run on the thread that trains. */
  public Trainer onEpoch(Consumer<Epoch> listener) {
    onEpoch = onEpoch.andThen(listener);
    return this;
  }

  /** Adds a listener for each step, with its batch. Both are valid only during the call. */
  public Trainer onBatch(BiConsumer<MiniBatch, Trainable.Step> listener) {
    onBatch = onBatch.andThen(listener);
    return this;
  }

  /** Adds a listener for the file of each new checkpoint, such as to copy it elsewhere. */
  public Trainer onCheckpoint(Consumer<Path> listener) {
    onCheckpoint = onCheckpoint.andThen(listener);
    return this;
  }

  /** Adds an observer of the training batches' timings, as {@link Stages#observe} does. */
  public Trainer observe(Consumer<Activity> observer) {
    observers = observers.then(Stages.observe(observer));
    return this;
  }

  /** Prints a line for each epoch, and for each tenth of one that has 100 batches or more. */
  public Trainer progress(PrintStream out) {
    onBatch(
        (batch, _) -> {
          BatchPosition at = batch.position();
          long all = at.batchesPerEpoch();
          if (all >= BATCHES_TO_SHOW && 10 * (at.index() + 1) % all < 10) {
            out.printf(
                Locale.ROOT, "epoch %d: %d of %d batches%n", at.epoch() + 1, at.index() + 1, all);
          }
        });
    return onEpoch(
        epoch ->
            out.printf(
                Locale.ROOT,
                "epoch %d: loss %.4f, validation %.4f, %.2f s%n",
                epoch.number(),
                epoch.loss(),
                epoch.validationMetric(),
                epoch.seconds()));
  }

  /**
   * What decides this run, by name: the model's settings, the batches', and those that were
   * recorded.
   */
  public Map<String, String> settings() {
    Map<String, String> all = new TreeMap<>(allSettings());
    all.put("items", items.toString());
    all.put("epochs", epochs == Integer.MAX_VALUE ? "no limit" : Integer.toString(epochs));
    all.put("patience", Integer.toString(patience));
    if (ours != null && !ours.experience.draws().isEmpty()) {
      all.put("sampling", String.join(", ", ours.experience.draws()));
    }
    return Collections.unmodifiableMap(all);
  }

  /**
   * Trains, on this thread. Called again, it trains as many epochs more, from the model's weights
   * and with the next epochs' batches. With checkpoints, it goes on from the newest, as a new
   * trainer would.
   */
  public Result fit() {
    if (items.batchCount() == 0) {
      throw Checks.refuse(
          "train: an epoch has no batch; give it training items, or keep the last partial batch");
    }
    try (CheckpointFolder checkpoints =
            folder == null
                ? null
                : CheckpointFolder.open(folder, allSettings(), fingerprints.get());
        TensorLease lease = new TensorLease()) {
      return Parallel.withThreads(
          ours == null ? Parallel.threads() : ours.threads,
          new EpochLoop(this, checkpoints, lease)::run);
    }
  }

  /** Replicas wait for each other, and histories weigh each batch by its seeds themselves. */
  boolean stepsWithoutSeeds() {
    return !SAMPLED.equals(method.get(METHOD));
  }

  /** Histories are not saved, and can be rebuilt only between epochs. */
  boolean savesAfter(long batches) {
    return batches % checkpointBatches == 0 && !HISTORIES.equals(method.get(METHOD));
  }

  private Map<String, String> allSettings() {
    Map<String, String> all = new LinkedHashMap<>(settings);
    Map<String, String> builtIn = new LinkedHashMap<>(ours == null ? Map.of() : ours.settings);
    builtIn.putAll(method);
    builtIn.forEach(
        (name, value) -> {
          if (all.put(name, value) != null) {
            throw Checks.refuse("train: \"%s\" is recorded already; choose another name", name);
          }
        });
    return all;
  }
}
