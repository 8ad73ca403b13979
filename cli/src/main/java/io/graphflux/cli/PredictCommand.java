package io.graphflux.cli;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.device.Device;
import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.live.Answer;
import io.graphflux.live.JsonLines;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Message;
import io.graphflux.live.Question;
import io.graphflux.live.Scorer;
import io.graphflux.live.Update;
import io.graphflux.sampling.Fanouts;
import io.graphflux.training.Checkpoint;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Applies the lines of standard input to a live graph, and answers the questions among them. */
@Command(
    name = "predict",
    description = "Read updates and questions as JSON lines, and answer on the changing graph.",
    footer = {
      "%nLines:",
      "  {\"node\":\"dave\",\"features\":{\"feat\":[0.5,1]}}",
      "  {\"edge\":[\"dave\",\"alice\"],\"attributes\":{\"timestamp\":17}}",
      "  {\"remove\":[\"dave\",\"alice\"]}",
      "  {\"expire\":10}",
      "  {\"score\":\"alice\"} or {\"score\":[\"dave\",\"alice\"]}",
      "\"type\" names a node or edge type, and \"time\" the moment of a question."
    })
final class PredictCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "DATASET",
      description = "A folder with a metadata.yaml.")
  private @Nullable Path folder;

  @Option(
      names = "--checkpoint",
      required = true,
      paramLabel = "DIR",
      description = "The folder that train saved to, or a model saved from Java.")
  private Path checkpoints = Path.of("");

  @Option(
      names = "--fanout",
      paramLabel = "K,...",
      description =
          "Neighbours per layer, the input layer first; -1 takes all (default: the model's).")
  private @Nullable String fanout;

  @Option(
      names = "--expire-after",
      paramLabel = "AGE",
      description = "Drop edges that are this much older than the latest time (default: never).")
  private long age = Long.MAX_VALUE;

  @Option(
      names = "--save",
      paramLabel = "DIR",
      description =
          "Write the updated data set at the end: to a new folder, or over DATASET if predict saved that.")
  private @Nullable Path save;

  @Mixin private OpenOptions source = new OpenOptions();
  @Mixin private CommonOptions common = new CommonOptions();

  @Override
  public Integer call() throws IOException {
    if (common.seed() != 0) {
      throw Checks.refuse("predict samples with the model's own seed; leave out --seed");
    }
    try (Dataset data = source.open(folder);
        Model model = model(data);
        LiveGraph live = LiveGraph.builder(data).serving(model).expireAfter(age).build()) {
      if (save != null) {
        live.checkFolder(save);
      }
      Fanouts fanouts =
          fanout == null ? model.sampling().fanouts() : SamplingOptions.fanouts(fanout);
      boolean allGood =
          serve(new BufferedInputStream(System.in), live, new Scorer(live, model, fanouts));
      if (save != null) {
        live.saveTo(save);
      }
      return allGood ? 0 : Main.BAD_INPUT;
    }
  }

  private Model model(Dataset data) {
    try (Checkpoint saved = Checkpoint.newest(checkpoints)) {
      if (saved.describesModel()) {
        return Model.open(saved, Device.cpu(), common.threads());
      }
      Task task = saved.setting("tasks").map(data::task).orElseGet(data::task);
      Model model =
          Model.builder(data.graph(), data.features(), Objective.of(task))
              .settingsOf(saved)
              .threads(common.threads())
              .build();
      model.loadBest(saved);
      return model;
    }
  }

  private boolean serve(InputStream in, LiveGraph live, Scorer scorer) throws IOException {
    PrintWriter out = common.output().out();
    boolean allGood = true;
    long number = 0;
    for (byte[] line = nextLine(in); line != null; line = nextLine(in)) {
      number++;
      try {
        if (line.length > JsonLines.MOST_BYTES
            || !new String(line, StandardCharsets.UTF_8).matches("\\uFEFF?\\s*")) {
          obey(JsonLines.read(line), live, scorer).ifPresent(out::println);
        }
      } catch (Refusal e) {
        Map<String, Object> fields = new LinkedHashMap<>(Map.of("line", number));
        fields.put("error", String.valueOf(e.getMessage()));
        out.println(JsonLines.write(fields));
        allGood = false;
      }
    }
    return allGood;
  }

  private static Optional<String> obey(Message message, LiveGraph live, Scorer scorer) {
    if (message instanceof Update update) {
      live.apply(update);
      return Optional.empty();
    }
    return switch (scorer.score((Question) message)) {
      case Answer.Scored answer -> Optional.of(JsonLines.write(answer));
      case Answer.Refused refused -> throw new Refusal(refused.reason(), null);
    };
  }

  /** Of an overlong line, only enough to tell that it is. Null at the end. */
  private static byte @Nullable [] nextLine(InputStream in) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    int next = in.read();
    for (; next >= 0 && next != '\n'; next = in.read()) {
      if (line.size() <= JsonLines.MOST_BYTES) {
        line.write(next);
      }
    }
    return next < 0 && line.size() == 0 ? null : line.toByteArray();
  }
}
