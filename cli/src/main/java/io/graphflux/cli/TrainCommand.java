package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.MiniBatch;
import io.graphflux.cli.report.Bottleneck;
import io.graphflux.cli.report.ReportPage;
import io.graphflux.dataset.Task;
import io.graphflux.errors.Checks;
import io.graphflux.files.Draft;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.fit.Checkpoints;
import io.graphflux.internal.fit.EpochLoop;
import io.graphflux.internal.fit.Schedule;
import io.graphflux.internal.fit.Session;
import io.graphflux.internal.math.Parallel;
import io.graphflux.internal.visibility.Sight;
import io.graphflux.sampling.Temporal;
import io.graphflux.stages.Stages;
import io.graphflux.training.Metric;
import io.graphflux.training.Objective;
import io.graphflux.training.Trainer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Trains with early stopping, then tests the best weights. */
@Command(name = "train", description = "Train a model on a data set, or on a generated graph.")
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
  private int patience = Schedule.DEFAULT.patience();

  @Option(
      names = "--metric",
      paramLabel = "NAME",
      description =
          "What picks the best epoch: accuracy, micro_f1, roc_auc, mrr or hits@K (default: the task's).")
  private @Nullable String metricName;

  @Mixin private ModelOptions model = new ModelOptions();
  @Mixin private SamplingOptions sampling = new SamplingOptions();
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
    int unlimited = source == null ? DEMONSTRATION_EPOCHS : Schedule.DEFAULT.epochs();
    Schedule schedule =
        new Schedule(epochs == null ? unlimited : epochs, patience, checkpoints.batches);
    checkpoints.check();
    if (report != null) {
      Draft.requireReplaceable(report, "report");
    }
    history.check(requireNonNull(spec));
    Output output = common.output();
    try (TrainingData loaded = TrainingData.open(source, model.task, data, placement, output)) {
      if (report != null) {
        loaded.placement().accelerator().ifPresent(gpu -> gpu.observe(loaded.log()::show));
      }
      Map<String, Object> result =
          Parallel.withThreads(common.threads(), () -> train(loaded, schedule, output));
      String bottleneck =
          Bottleneck.of(
              loaded.log(),
              loaded.placement().accelerator().isPresent(),
              history.enabled ? "--parts-per-batch" : "--fanout");
      Map<String, Object> figures = Ordered.copy(result);
      result.put("bottleneck", bottleneck);
      output.result(
          result,
          "%s",
          result.entrySet().stream()
              .filter(field -> !field.getValue().equals(Double.NaN))
              .map(field -> field.getKey() + ": " + field.getValue())
              .collect(Collectors.joining("\n")));
      if (report != null) {
        String metric = metric(loaded.task()).toString();
        String page =
            ReportPage.render(loaded.data().name(), metric, figures, bottleneck, loaded.log());
        Draft.writeOutput(report, "report", draft -> Files.writeString(draft, page));
      }
    }
  }

  private Map<String, Object> train(TrainingData loaded, Schedule schedule, Output output) {
    Metric metric = metric(loaded.task());
    Temporal time = times.forTraining(loaded);
    requireNonNull(Sight.stated(loaded.task().train()).task())
        .warnings(time)
        .forEach(output::notice);
    try (TrainingJob job = job(loaded, metric, time);
        Checkpoints saved = checkpoints.open(requireNonNull(spec), loaded, job, metric, output)) {
      Session session = job.session();
      Consumer<Trainer.Epoch> logged = loaded.log()::epochEnded;
      Consumer<Trainer.Epoch> listener = logged.andThen(epoch -> report(epoch, metric, output));
      EpochLoop.End end = EpochLoop.run(session, schedule, saved, Trainer.Epoch::new, listener);
      Map<String, Object> result = new LinkedHashMap<>();
      result.put("mode", loaded.placement().mode().toString());
      result.put("epochs", end.epochs());
      result.put("best_epoch", end.bestEpoch());
      result.put("metric", metric.toString());
      result.put("best_val_metric", Output.round(end.validationMetric(), 4));
      if (Double.isNaN(end.validationMetric()) && loaded.task().validation().size() > 0) {
        output.notice("Validation gives no " + metric + ", so the loss chose the best epoch.");
      }
      long start = System.nanoTime();
      result.putAll(TestResults.of(loaded.task(), metric, job.test()));
      result.put("test_s", Output.round((System.nanoTime() - start) / 1e9, 3));
      result.put("epoch_s", Output.round(Numbers.median(epochSeconds.build()), 4));
      result.put("peak_rss_mib", PeakMemory.mebibytes());
      loaded.missRate().ifPresent(rate -> result.put("cache_miss_rate", Output.round(rate, 4)));
      result.put("weights_sha256", session.parameters().sha256());
      return result;
    }
  }

  private Metric metric(Task task) {
    return metricName == null ? Metric.of(task) : Metric.of(metricName, Objective.of(task));
  }

  private TrainingJob job(TrainingData loaded, Metric metric, @Nullable Temporal time) {
    if (!loaded.task().isLink()) {
      links.requireNoLinkFlags(loaded.task());
    }
    if (history.enabled) {
      Sight.OWN.withTime(time).requireNoTimes("histories");
      return new HistoryJob(
          loaded,
          metric,
          model,
          history,
          sampling.<MiniBatch>prefetch(common.threads()).then(Stages.observe(loaded.log())),
          common);
    }
    boolean fanoutGiven =
        requireNonNull(spec).commandLine().getParseResult().hasMatchedOption("--fanout");
    return new SampledJob(loaded, metric, model, sampling, fanoutGiven, links, time, common);
  }

  private void report(Trainer.Epoch epoch, Metric metric, Output output) {
    epochSeconds.add(epoch.seconds());
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("epoch", epoch.number());
    fields.put("loss", Output.round(epoch.loss(), 6));
    fields.put("val_metric", Output.round(epoch.validationMetric(), 4));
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
