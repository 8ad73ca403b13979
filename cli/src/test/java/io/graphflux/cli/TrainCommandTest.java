package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.gson.JsonObject;
import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.files.NpyFile;
import io.graphflux.fixtures.SharedData;
import io.graphflux.graph.Graph;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Sampler;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Trainer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrainCommandTest {
  @TempDir static Path root;
  private static Path data;

  @BeforeAll
  static void generate() {
    data = root.resolve("graph");
    CommunityGraph.of(600).communities(3).writeTo(data);
  }

  static Cli train(Path folder, String flags, Object... more) {
    String all = "--json --mode cpu-cpu-cpu --num-hidden 16 --dropout 0.1 --lr 0.01 " + flags;
    return Cli.run(
        Stream.of(Stream.of("train", folder), Stream.of(all.strip().split(" ")), Stream.of(more))
            .flatMap(part -> part)
            .toArray());
  }

  private static Cli small(String flags, Object... more) {
    return train(data, "--fanout 4,4 --batch-size 100 --epochs 3 " + flags, more);
  }

  private static String sha(Cli run) {
    return run.lines().getLast().get("weights_sha256").getAsString();
  }

  @Test
  void printsALinePerEpochAndThenTheResult() {
    List<JsonObject> lines = small("").lines();
    assertThat(lines).hasSize(4);
    assertThat(lines.getFirst().keySet()).containsExactly("epoch", "loss", "val_metric", "seconds");
    assertThat(lines.getLast().keySet())
        .contains("mode", "epoch_s", "peak_rss_mib", "weights_sha256");
    assertThat(lines.getLast().get("test_accuracy").getAsDouble()).isGreaterThan(0.6);
  }

  @Test
  void weightsFollowFromTheSeedAndNotFromThreadsOrPrefetch() {
    String expected = sha(small("--threads 1 --num-workers 0"));
    assertThat(sha(small("--threads 2 --prefetch 1"))).isEqualTo(expected);
    assertThat(sha(small("--threads 8 --prefetch 7"))).isEqualTo(expected);
    assertThat(sha(small("--seed 1"))).isNotEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--dropout 1|the dropout is 1.0",
        "--lr NaN|the learning rate is NaN",
        "--lr 1e30|the loss is NaN in epoch 1",
        "--num-hidden 0|the hidden width is 0",
        "--epochs 0|the number of epochs is 0",
        "--model mlp|no --model \"mlp\"",
        "--layers 3|--layers is 3 but --fanout has 2",
        "--feature pixels|no node feature \"pixels\"",
        "--task other|other",
        "--most-recent|--most-recent needs times",
        "--negatives 2|--negatives is for links",
        "--resume|--resume needs"
      })
  void badFlagsAreRefusedByName(String flags, String message) {
    assertThat(small(flags).refusal()).contains(message);
  }

  @Test
  void resumingGivesTheUnbrokenRunAndGuardsIt(@TempDir Path saved) {
    small("--epochs 1 --checkpoint", saved).lines();
    assertThat(small("--checkpoint", saved).refusal()).contains("add --resume");
    assertThat(small("--lr 0.5 --resume --checkpoint", saved).refusal())
        .contains("learning rate 0.01, not 0.5");
    Cli resumed = small("--threads 3 --resume --checkpoint", saved);
    assertThat(resumed.lines().getFirst().get("epoch").getAsInt()).isEqualTo(2);
    assertThat(sha(resumed)).isEqualTo(sha(small("")));
  }

  /** What {@link #small} does, with the library alone. */
  private static String inJava(int epochs, Path checkpoints, List<float[]> embeddings) {
    try (Dataset set = Dataset.open(data);
        Model model =
            Model.builder(set.graph(), set.features(), Objective.of(set.task()))
                .layers(2)
                .hidden(16)
                .dropout(0.1)
                .learningRate(0.01)
                .normalizeFeatures(true)
                .build();
        Lease lease = Lease.open()) {
      Graph graph = set.graph();
      Task task = set.task();
      Stage<SeedBatch, MiniBatch> loader =
          Stages.sampleNeighbors(graph, Fanouts.fromInput(4, 4), Sampler.labor())
              .then(Stages.fetchFeatures(set.features(), model.inputs()));
      Trainer.of(model, Items.of(task.train()).shuffle(0).batches(100), loader)
          .validation(
              () ->
                  model.evaluate(graph, set.features(), task.validation(), Device.cpu()).accuracy())
          .epochs(epochs)
          .checkpoints(checkpoints, 500)
          .fit();
      FeatureStore rows = model.embed(graph, set.features(), Device.cpu(), lease);
      embeddings.add(rows.read(FeatureKey.node(Model.OUTPUT), 599).toFloatArray());
      return model.weightsSha256();
    }
  }

  private static float[] lastEmbedding(Path checkpoints) throws IOException {
    Path out = checkpoints.resolve("rows.csv");
    Cli.run("embed", data, "--json", "--checkpoint", checkpoints, "--out", out).lines();
    List<Float> cells =
        Stream.of(Files.readAllLines(out).getLast().split(","))
            .skip(1)
            .map(Float::valueOf)
            .toList();
    float[] row = new float[cells.size()];
    IntStream.range(0, row.length).forEach(i -> row[i] = cells.get(i));
    return row;
  }

  @Test
  void theCommandAndJavaResumeAndEmbedEachOthersRuns(@TempDir Path first, @TempDir Path second)
      throws IOException {
    String flags = "--normalize-features --resume --checkpoint";
    String unbroken = sha(small("--normalize-features"));
    List<float[]> embeddings = new ArrayList<>();

    assertThat(inJava(1, first, embeddings)).isNotEqualTo(unbroken);
    assertThat(lastEmbedding(first)).isEqualTo(embeddings.getLast());
    assertThat(small("--fanout 3,3 " + flags, first).refusal()).contains("other stages");
    Cli resumed = small(flags, first);
    assertThat(resumed.lines().getFirst().get("epoch").getAsInt()).isEqualTo(2);
    assertThat(sha(resumed)).isEqualTo(unbroken);

    assertThat(sha(small("--epochs 1 " + flags, second))).isNotEqualTo(unbroken);
    assertThat(inJava(3, second, embeddings)).isEqualTo(unbroken);
    assertThat(lastEmbedding(second)).isEqualTo(embeddings.getLast());
  }

  @ParameterizedTest
  @ValueSource(strings = {"sage", "gcn"})
  void embedWritesThePredictionsThatWereTested(String model, @TempDir Path saved)
      throws IOException {
    double accuracy =
        small("--normalize-features --model " + model + " --checkpoint", saved)
            .lines()
            .getLast()
            .get("test_accuracy")
            .getAsDouble();
    Path table = saved.resolve("classes.csv");
    Path array = saved.resolve("rows.npy");
    Cli.run("embed", data, "--json", "--checkpoint", saved, "--out", table, "--predictions")
        .lines();
    Cli.run("embed", data, "--json", "--checkpoint", saved, "--out", array).lines();

    List<String> lines = Files.readAllLines(table);
    assertThat(lines).hasSize(601).startsWith("id,class,p0,p1,p2");
    assertThat(Stream.of(lines.get(1).split(",")).skip(2).mapToDouble(Double::parseDouble).sum())
        .isCloseTo(1, within(1e-6));
    try (Dataset set = Dataset.open(data)) {
      long[] nodes = set.task().test().column("", "seeds").toLongArray();
      long[] labels = set.task().test().column("", "labels").toLongArray();
      long right =
          IntStream.range(0, nodes.length)
              .filter(
                  i -> lines.get((int) nodes[i] + 1).startsWith(nodes[i] + "," + labels[i] + ","))
              .count();
      assertThat((double) right / nodes.length).isCloseTo(accuracy, within(1e-4));
    }
    assertThat(NpyFile.open(array).shape()).containsExactly(600L, 16L);
  }

  @Test
  void embedGivesTheImportedIdsAndClassNames(@TempDir Path work) throws IOException {
    Path edges = Files.writeString(work.resolve("e.csv"), "source,target\na,b\nc,d\n");
    Path nodes =
        Files.writeString(
            work.resolve("n.csv"),
            "id,x,label,split\na,1,no,train\nb,1,no,test\nc,-1,1.5x,train\nd,-1,1.5x,test\n");
    Path imported = work.resolve("imported");
    Cli.run(
            "import",
            "--edges",
            edges,
            "--nodes",
            nodes,
            "--undirected",
            "--out",
            imported,
            "--json")
        .lines();
    Path copy = work.resolve("copy");
    try (Dataset set = Dataset.open(imported)) {
      set.writeTo(copy);
    }
    Path saved = work.resolve("saved");
    train(copy, "--fanout 2 --epochs 20 --lr 0.05 --dropout 0 --checkpoint", saved).lines();
    Path table = work.resolve("classes.csv");
    Cli.run("embed", copy, "--json", "--checkpoint", saved, "--out", table, "--predictions")
        .lines();

    assertThat(
            Files.readAllLines(table).stream().map(line -> line.replaceFirst("(,[^,]*){2}$", "")))
        .containsExactly(
            "id,class", "\"a\",\"no\"", "\"b\",\"no\"", "\"c\",\"1.5x\"", "\"d\",\"1.5x\"");
  }

  @Test
  void embedRefusesAMissingCheckpointAndAnUnknownFormat(@TempDir Path empty) {
    assertThat(
            Cli.run("embed", data, "--checkpoint", empty, "--out", empty.resolve("a.csv"))
                .refusal())
        .contains("no checkpoint in " + empty);
    assertThat(
            Cli.run("embed", data, "--checkpoint", empty, "--out", empty.resolve("a.pt")).refusal())
        .contains(".csv, .tsv or .npy");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "cora|--fanout 5,5 --epochs 8|test_accuracy|0.65",
        "acm|--fanout 3 --epochs 4|test_accuracy|0.7",
        "tolokers|--fanout 5 --epochs 5|test_auc|0.65",
        "amazon-gatne|--fanout 5 --batch-size 8192 --epochs 2|test_auc|0.75",
        "collegemsg|--fanout 3 --batch-size 2048 --epochs 1|test_auc|0.65"
      })
  void learnsEachKindOfRealTask(String name, String flags, String metric, double least) {
    assertThat(train(SharedData.unpack(name), flags).lines().getLast().get(metric).getAsDouble())
        .isGreaterThan(least);
  }

  @Test
  void aResumedRunMayChangeItsPatiencePrefetchAndCaches(@TempDir Path saved) {
    small("--epochs 1 --checkpoint", saved).lines();
    String other =
        "--early-stopping-patience 9 --prefetch 3 --map-graph --feature-storage mapped --feature-cache 16K";

    assertThat(sha(small(other + " --resume --checkpoint", saved))).isEqualTo(sha(small("")));
    assertThat(small("--batch-dependency 32 --resume --checkpoint", saved).refusal())
        .contains("--batch-dependency 1, not 32");
  }

  private static Path pairs(Path work, String sets) {
    Desk desk = new Desk(work);
    desk.put("e.csv", "source,target/a,b/c,d/e,a/f,c");
    desk.put("n.csv", "id,x,label/a,1,up/b,1,up/c,-1,down/d,-1,down/e,1,/f,-1,");
    desk.load("--edges ~/e.csv --nodes ~/n.csv --undirected --split " + sets).lines();
    return work.resolve("ds");
  }

  @Test
  void withoutValidationAHundredEpochsPredictTheEmptyLabels(@TempDir Path work) throws IOException {
    Path imported = pairs(work, "1,0,0");
    Path saved = work.resolve("run");
    Path table = work.resolve("predictions.csv");

    Cli run =
        train(imported, "--fanout 2 --lr 0.001 --dropout 0 --num-workers 0 --checkpoint", saved);
    Cli.run("embed", imported, "--json", "--checkpoint", saved, "--out", table, "--predictions")
        .lines();

    assertThat(run.lines().getLast().get("epochs").getAsInt()).isEqualTo(100);
    assertThat(
            Files.readAllLines(table).stream().map(line -> line.replaceAll("\"|(,[^,]*){2}$", "")))
        .containsExactly("id,class", "a,up", "b,up", "c,down", "d,down", "e,up", "f,down");
  }

  @Test
  void trainingStopsTwentyFiveEpochsAfterItsBest(@TempDir Path work) {
    JsonObject result =
        train(pairs(work, "0.75,0.25,0"), "--fanout 2 --num-workers 0").lines().getLast();

    assertThat(result.get("best_val_metric").getAsDouble()).isOne();
    assertThat(result.get("epochs").getAsInt() - result.get("best_epoch").getAsInt()).isEqualTo(25);
  }
}
