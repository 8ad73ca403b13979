package io.graphflux.training;

import io.graphflux.device.Tensor;
import io.graphflux.internal.autograd.Affine;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Brings a checkpoint of version 1 up to date. The command then stored its flags, a trainer some of
 * today's settings, and Spark a loss of its own.
 */
final class Migration {
  private static final String FINGERPRINT = Checkpoint.FINGERPRINT;

  private static final Map<String, String> SETTINGS_BY_FLAG =
      Map.ofEntries(
          Map.entry("--feature", "feature"),
          Map.entry("--normalize-features", Recipe.NORMALIZED),
          Map.entry("--layers", Recipe.LAYERS),
          Map.entry("--num-hidden", "hidden width"),
          Map.entry("--dropout", "dropout"),
          Map.entry("--lr", "learning rate"),
          Map.entry("--weight-decay", "weight decay"),
          Map.entry("--clip-norm", "clipping norm"),
          Map.entry("--seed", "seed"),
          Map.entry("--task", FINGERPRINT + Fingerprints.TASK),
          Map.entry("--time", FINGERPRINT + Fingerprints.TIME),
          Map.entry("--time-window", FINGERPRINT + Fingerprints.WINDOW),
          Map.entry("--most-recent", FINGERPRINT + Fingerprints.LATEST),
          Map.entry(FINGERPRINT + "metrics", "--metric"));

  /** These were left out unless they were given. */
  private static final String OPTIONAL_FLAGS =
      "--sample-mode --eval-negatives --time --time-window --parts --partition --parts-per-batch";

  private Migration() {}

  static void fromVersion1(Map<String, String> settings, boolean hasEmbeddings) {
    boolean histories =
        settings.containsKey("partition") || "true".equals(settings.get("--history"));
    String sampled = settings.containsKey("workers") ? Trainer.REPLICAS : Trainer.SAMPLED;
    settings.put(Trainer.METHOD, histories ? Trainer.HISTORIES : sampled);
    Stream.of(Recipe.EDGE_FEATURE, Recipe.CLASS_WEIGHTS, Recipe.SCHEDULE)
        .forEach(name -> settings.put(name, Recipe.NONE));
    settings.put(Recipe.DECODER, Decoder.PERCEPTRON.toString());
    if (!settings.containsKey("--layers")) {
      return;
    }
    SETTINGS_BY_FLAG.forEach(
        (flag, name) ->
            Optional.ofNullable(settings.get(flag))
                .ifPresent(value -> settings.putIfAbsent(name, value)));
    String model = settings.getOrDefault("--model", "sage").toLowerCase(Locale.ROOT);
    settings.put("architecture", model.replace("rsage", "sage"));
    settings.put(
        Recipe.EMBEDDING_WIDTH,
        hasEmbeddings ? settings.getOrDefault("--embedding-width", "64") : "0");
    // With times the command always set that flag, and might replace the default fanouts.
    if (settings.containsKey("--embedding-width")) {
      settings.put(Checkpoint.GUESS + Fingerprints.TIMES, Fingerprints.PAST);
    }
    String layers = settings.getOrDefault("--layers", "");
    String listed = settings.getOrDefault("--fanout", "");
    if (!layers.equals(Integer.toString(listed.split(",", -1).length))
        && layers.matches("\\d{1,4}")) {
      listed =
          String.join(
              ",", Collections.nCopies(Integer.parseInt(layers), layers.equals("2") ? "5" : "10"));
    }
    settings.put(Checkpoint.GUESS + Fingerprints.FANOUTS, listed);
    Stream.of(OPTIONAL_FLAGS.split(" ", -1)).forEach(flag -> settings.putIfAbsent(flag, "unset"));
  }

  /**
   * Version 1 took features as they were, so this sets what would scale them, and gives the rest.
   */
  static Map<String, Tensor> withoutStandards(Map<String, Tensor> tensors) {
    Map<String, Tensor> rest = new LinkedHashMap<>(tensors);
    tensors.forEach(
        (name, table) -> {
          if (name.matches("(?s)(best/)?nodes\\[.*" + Standardizing.NAME)) {
            new Affine(table).set(Standardizing.identity(table.columns()));
            rest.remove(name);
          }
        });
    return rest;
  }

  /** The sampling stage of a checkpoint that records only its fanouts, from the input layer on. */
  static List<String> draws(Checkpoint saved) {
    return saved.setting(Fingerprints.FANOUTS).stream()
        .map(
            listed ->
                "sampleNeighbors(fromSeeds"
                    + List.of(listed.split(",", -1)).reversed()
                    + ", uniform)")
        .toList();
  }

  /** Fills in the epoch's loss so far, after {@code batches} steps, if Spark saved it its way. */
  static void restoreLoss(Checkpoint saved, long batches, Map<String, Tensor> losses) {
    if (saved.names("replica/").anyMatch("loss"::equals)) {
      Tensor bits = Tensor.ofLongs(0);
      saved.restore("replica/", Map.of("loss", bits));
      Tensor sum = Tensor.ofFloats((float) Double.longBitsToDouble(bits.getLong(0, 0)));
      EpochLoop.copy(Map.of(LossSum.SUM, sum, LossSum.COUNT, Tensor.ofLongs(batches)), losses);
    }
  }
}
