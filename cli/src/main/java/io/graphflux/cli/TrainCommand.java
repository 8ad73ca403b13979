package io.graphflux.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.graphflux.accelerator.Placement;
import io.graphflux.dataset.Task;
import io.graphflux.device.Device;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.files.Draft;
import io.graphflux.report.Report;
import io.graphflux.sampling.Temporal;
import io.graphflux.training.Checkpoint;
import io.graphflux.training.Decoder;
import io.graphflux.training.Metric;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.TaskTimes;
import io.graphflux.training.Trainer;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Trains with early stopping, then tests the best weights. */
@Command(
    name = "train",
    description = "Train a model on a data set, or on a generated graph.",
    abbreviateSynopsis = true,
    footerHeading = "%nExamples:%n",
    footer = {
      "  graphflux train",
      "  graphflux train my-graph --fanout 15,10 --lr 0.01 --epochs 50",
      "  graphflux train my-graph --checkpoint run --resume",
      "  graphflux embed my-graph --checkpoint run --predictions --out predictions.csv"
    })
final class TrainCommand implements Runnable {
  /** The generated graph is a demonstration, which should end in seconds. */
  private static final int DEMONSTRATION_EPOCHS = 8;

  @Spec private @Nullable CommandSpec spec;

  @Parameters(
      arity = "0..1",
      paramLabel = "DATASET",
      description = "A folder with a metadata.yaml.")
  private @Nullable Path folder;

  @Option(names = "--dataset", paramLabel = "NAME", description = "The same as the argument.")
  private @Nullable Path namedFolder;

  @Option(
      names = "--epochs",
      paramLabel = "N",
      description = "The most epochs (default: until patience runs out; 8 with no data set).")
  private @Nullable Integer epochs;

  @Option(
      names = "--early-stopping-patience",
      paramLabel = "N",
      description = "Stop after N epochs with no better validation metric (default: 25).")
  private int patience = 25;

  @Option(
      names = "--metric",
      paramLabel = "NAME",
      description =
          "What picks the best epoch: accuracy, micro_f1, roc_auc, pr_auc, rmse, mae, mrr, hits@K, recall@K or ndcg@K (default: the task's).")
  private @Nullable String metricName;

  @Option(names = TrainHelp.ALL, usageHelp = true, description = "List all flags, in groups.")
  boolean helpAll;

  @Mixin private ModelOptions model = new ModelOptions();
  @Mixin private BatchOptions batches = new BatchOptions();
  @Mixin private HistoryOptions history = new HistoryOptions();
  @Mixin private LinkOptions links = new LinkOptions();
  @Mixin private TimeOptions times = new TimeOptions();
  @Mixin private CheckpointOptions checkpoints = new CheckpointOptions();

  @Option(
      names = "--report",
      paramLabel = "FILE.html",
      description = "Write curves, a timeline, cache misses and memory to one page.")
  private @Nullable Path report;

  @Mixin private PlacementOptions placement = new PlacementOptions();
  @Mixin private DataOptions data = new DataOptions();
  @Mixin private CommonOptions common = new CommonOptions();

  private final DoubleStream.Builder epochSeconds = DoubleStream.builder();

  @Override
  public void run() {
    if (folder != null && namedFolder != null && !folder.equals(namedFolder)) {
      throw Checks.refuse("train: the data set is both %s and %s; name one", folder, namedFolder);
    }
    Path source = folder == null ? namedFolder : folder;
    int most =
        requireNonNullElse(epochs, source == null ? DEMONSTRATION_EPOCHS : Integer.MAX_VALUE);
    Checks.atLeast("train", "the number of epochs", most, 1);
    Checks.atLeast("train", "the early stopping patience", patience, 1);
    checkpoints.check();
    if (report != null) {
      Draft.requireReplaceable(report, "report");
    }
    history.check(requireNonNull(spec), batches.isCluster());
    Output output = common.output();
    try (TrainingData loaded = TrainingData.open(source, model.task, data, placement, output)) {
      if (epochs == null && loaded.task().validation().size() == 0) {
        output.notice(
            "There is no validation set to stop by: using --epochs "
                + Trainer.EPOCHS_WITHOUT_VALIDATION
                + ".");
      }
      Metric metric = chooseAsBefore(loaded.task(), output);
      Report log = newReport(loaded);
      Map<String, Object> figures = train(loaded, metric, most, log, output);
      Map<String, Object> result = new LinkedHashMap<>(figures);
      result.put("bottleneck", log.bottleneck());
      result.put("version", Main.VERSION);
      result.put("settings", log.settings());
      output.result(
          result,
          "%s",
          result.entrySet().stream()
              .filter(
                  field ->
                      !field.getValue().equals(Double.NaN) && !(field.getValue() instanceof Map))
              .map(field -> field.getKey() + ": " + field.getValue())
              .collect(Collectors.joining("\n")));
      if (report != null) {
        log.writeTo(report, loaded.data().name(), metric.toString(), figures);
      }
    }
  }

  private Report newReport(TrainingData loaded) {
    Placement places = loaded.placement();
    List<Device> devices =
        Stream.of(Device.cpu(), places.featureDevice(), places.modelDevice()).distinct().toList();
    String sizeFlag = history.enabled ? "--parts-per-batch" : "--fanout";
    Advice advice = new Advice(loaded::missRate, places.accelerator().isPresent(), sizeFlag);
    Report log = new Report(devices, loaded::missRate, advice::against);
    if (report != null) {
      places.accelerator().ifPresent(gpu -> gpu.observe(log::show));
    }
    return log;
  }

  private Map<String, Object> train(
      TrainingData loaded, Metric metric, int most, Report log, Output output) {
    Temporal time = times.forTraining(loaded, model.learnsTastes(loaded.task(), metric));
    new TaskTimes(loaded.task(), loaded.graph()).warnings(time).forEach(output::notice);
    TrainingJob job = job(loaded, metric, time);
    Trainer trainer = log.follow(job.trainer()).epochs(most).patience(patience);
    noteUnused(loaded, job.model(), output);
    checkpoints.applyTo(trainer.setting("--metric", metric), requireNonNull(spec), loaded);
    Trainer.Result end =
        (metric.isError()
                ? trainer.validationError(job.validation())
                : trainer.validation(job.validation()))
            .onEpoch(epoch -> report(epoch, metric, output))
            .fit();
    Map<String, Object> result = new LinkedHashMap<>();
    result.put("mode", loaded.placement().mode().toString());
    result.put("epochs", end.epochs());
    result.put("best_epoch", end.bestEpoch());
    result.put("metric", metric.toString());
    result.put("best_val_metric", TestResults.round(metric, end.validationMetric()));
    if (Double.isNaN(end.validationMetric()) && loaded.task().validation().size() > 0) {
      output.notice("Validation gives no " + metric + ", so the loss chose the best epoch.");
    }
    long start = System.nanoTime();
    result.putAll(TestResults.of(loaded.task(), metric, job.test().get()));
    if (model.decoder(loaded.task(), metric) == Decoder.DOT && !loaded.task().isRegression()) {
      result.putAll(TestResults.ofRetrieval(loaded, job.model(), metric, time, output));
    }
    result.put("test_s", Output.round((System.nanoTime() - start) / 1e9, 3));
    result.put("epoch_s", Output.round(Numbers.median(epochSeconds.build()), 4));
    result.put("peak_rss_mib", PeakMemory.mebibytes());
    loaded.missRate().ifPresent(rate -> result.put("cache_miss_rate", Output.round(rate, 4)));
    result.put("weights_sha256", job.model().weightsSha256());
    return result;
  }

  /** The metric. A resumed run keeps it and the model's parts, unless a flag names others. */
  private Metric chooseAsBefore(Task task, Output output) {
    String name = metricName;
    try (Checkpoint saved = checkpoints.resumed(output)) {
      if (saved != null) {
        model.follow(saved, task);
        name =
            name == null && task.metric().isEmpty() ? saved.setting("--metric").orElse(null) : name;
      }
    }
    return name == null ? Metric.of(task) : Metric.of(name, Objective.of(task));
  }

  private void noteUnused(TrainingData loaded, Model built, Output output) {
    Predicate<FeatureKey> ofEdges = key -> key.domain() == FeatureKey.Domain.EDGE;
    List<String> names =
        loaded.features().keys().stream().filter(ofEdges).map(FeatureKey::name).distinct().toList();
    if (model.edgeFeature == null
        && !names.isEmpty()
        && built.inputs().stream().noneMatch(ofEdges)) {
      output.notice(
          "The edge features "
              + names
              + " are not used. To use one, give --model sage --edge-feature NAME.");
    } else if (!names.isEmpty() && loaded.task().isLink()) {
      output.notice("A link is scored from its ends and their other edges, not its own features.");
    }
  }

  private TrainingJob job(TrainingData loaded, Metric metric, @Nullable Temporal time) {
    links.requireSuited(loaded.task());
    SamplingOptions sampling = batches.sampling;
    if (history.enabled) {
      if (time != null) {
        throw Checks.refuse(
            "the seeds have times, and histories would follow later edges too; sample neighbours instead, or accept that with --ignore-times");
      }
      return history.job(loaded, metric, model, sampling.prefetch(common.threads()), common);
    }
    BatchPlan plan = batches.plan(loaded, model.layers, time, history, common);
    return new SampledJob(loaded, metric, model, sampling, plan, links, time, common).job();
  }

  private void report(Trainer.Epoch epoch, Metric metric, Output output) {
    epochSeconds.add(epoch.seconds());
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("epoch", epoch.number());
    fields.put("loss", Output.round(epoch.loss(), 6));
    fields.put("val_metric", TestResults.round(metric, epoch.validationMetric()));
    fields.put("seconds", Output.round(epoch.seconds(), 4));
    output.result(
        fields,
        "epoch %3d  loss %.4f  validation %s %.4f  %.2f s",
        epoch.number(),
        epoch.loss(),
        metric,
        epoch.validationMetric(),
        epoch.seconds());
  }
}
