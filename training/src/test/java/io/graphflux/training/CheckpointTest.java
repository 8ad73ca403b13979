package io.graphflux.training;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.pipeline.Stage;
import io.graphflux.pipeline.StageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointTest {
  @TempDir Path folder;

  private static String unbroken(int epochs) {
    Exercise exercise = Exercise.links();
    try (Model model = exercise.builder().build()) {
      exercise.trainer(model).epochs(epochs).fit();
      return model.weightsSha256();
    }
  }

  private long newestNumber() {
    return Checkpoint.files(folder).stream()
        .mapToLong(file -> Long.parseLong(file.getFileName().toString().replaceAll("\\D", "")))
        .max()
        .orElse(0);
  }

  @Test
  void aRunBrokenAtTwentyRandomBatchesEndsLikeAnUnbrokenOne() {
    Exercise exercise = Exercise.links();
    List<Double> losses = new ArrayList<>();
    for (int allowed : new SplittableRandom(1).ints(20, 1, 7).toArray()) {
      AtomicInteger left = new AtomicInteger(allowed);
      Stage<SeedBatch, SeedBatch> fuse =
          Stage.of("fuse", batch -> requireNonNull(left.getAndDecrement() > 0 ? batch : null));
      try (Model model = exercise.builder().build()) {
        Trainer trainer =
            Trainer.of(model, exercise.shuffled(), fuse.then(exercise.loader(model, 2)));
        assertThatThrownBy(
                trainer.checkpoints(folder, 2).onEpoch(epoch -> losses.add(epoch.loss()))::fit)
            .isInstanceOf(StageException.class);
      }
    }
    List<Double> expected = new ArrayList<>();
    try (Model model = exercise.builder().build()) {
      exercise.trainer(model).epochs(12).onEpoch(epoch -> expected.add(epoch.loss())).fit();
      assertThat(losses).hasSizeGreaterThan(3).isEqualTo(expected.subList(0, losses.size()));
      assertThat(TrainingProcess.checkpointed(folder, 12)).isEqualTo(model.weightsSha256());
    }
    assertThat(Checkpoint.files(folder)).hasSize(2);
  }

  @Test
  void aKilledProcessResumes() throws Exception {
    for (int kill = 0; kill < 2; kill++) {
      long target = newestNumber() + 7;
      Process process = TrainingProcess.start("-XX:TieredStopAtLevel=1", folder.toString());
      try {
        while (process.isAlive() && newestNumber() < target) {
          LockSupport.parkNanos(1_000_000);
        }
      } finally {
        process.destroyForcibly().waitFor();
      }
      assertThat(newestNumber()).isGreaterThanOrEqualTo(target);
    }
    assertThat(TrainingProcess.checkpointed(folder, 12)).isEqualTo(unbroken(12));
  }

  @Test
  void aFullDiskIsNamedAndTheLastCheckpointSurvives() throws Exception {
    TrainingProcess.checkpointed(folder, 1);
    List<Path> before = Checkpoint.files(folder);
    List<String> smallFilesOnly = List.of("sh", "-c", "ulimit -f 8; exec \"$@\"", "sh");
    Process process =
        TrainingProcess.start(
            smallFilesOnly, "-XX:TieredStopAtLevel=1 -XX:-UsePerfData", folder.toString());

    assertThat(new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
        .contains("UncheckedIOException", "cannot be written", before.getLast() + " is intact");
    assertThat(process.waitFor()).isNotZero();
    assertThat(folder.toFile().list()).hasSize(before.size() + 1).contains(".lock");
    assertThat(Checkpoint.files(folder)).isEqualTo(before);
    assertThat(TrainingProcess.checkpointed(folder, 2)).isEqualTo(unbroken(2));
  }

  @Test
  void anyDamageIsRefusedAndTheCheckpointBeforeStillWorks() throws IOException {
    TrainingProcess.checkpointed(folder, 1);
    List<Path> files = Checkpoint.files(folder);
    byte[] good = Files.readAllBytes(files.getLast());
    for (int at : new int[] {0, 13, 40, good.length / 2, good.length - 1}) {
      byte[] flipped = good.clone();
      flipped[at] ^= 1;
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(good, at))) {
        Files.write(files.getLast(), damaged);
        assertThatThrownBy(() -> TrainingProcess.checkpointed(folder, 2))
            .hasMessageContainingAll(
                files.getLast() + " is damaged", "go on from " + files.getFirst());
      }
    }
    Files.delete(files.getLast());
    assertThat(TrainingProcess.checkpointed(folder, 2)).isEqualTo(unbroken(2));
  }

  @Test
  void aCheckpointOfTheFirstReleaseLoadsAndResumes() throws IOException {
    Files.copy(
        Path.of("src/test/resources/formats/trainer-v1.gfx"),
        folder.resolve("checkpoint-0000000001.gfx"));
    String saved = "50f87351bc83bd1c1cf4efc3b36b2dd572b904dfad6f5a7ad3a057fb49e9ff7c";
    try (Model model = Exercise.links().builder().build()) {
      model.loadBest(folder);
      assertThat(model.weightsSha256()).isEqualTo(saved);
    }
    assertThat(TrainingProcess.checkpointed(folder, 1)).isEqualTo(saved);
    assertThat(TrainingProcess.checkpointed(folder, 2)).isNotEqualTo(saved);
  }

  /** What goes into a fingerprint must not change, or stored runs could not go on. */
  @Test
  void aStoredCheckpointWithFingerprintsResumes() throws IOException {
    Files.copy(
        Path.of("src/test/resources/formats/trainer-v1-fingerprints.gfx"),
        folder.resolve("checkpoint-0000000001.gfx"));
    String saved = TrainingProcess.checkpointed(folder, 1);

    assertThat(TrainingProcess.checkpointed(folder, 2)).isNotEqualTo(saved);
  }

  @Test
  void aBuilderTakesTheSettingsOfACheckpoint() throws IOException {
    Exercise exercise = Exercise.classes();
    String trained;
    try (Model model =
        exercise
            .builder()
            .architecture(Architecture.GCNII)
            .normalizeFeatures(true)
            .seed(4)
            .build()) {
      exercise.trainer(model).epochs(1).checkpoints(folder, 9).fit();
      trained = model.weightsSha256();
    }
    Model.Builder plain =
        Model.builder(exercise.graph(), exercise.features(), exercise.objective());
    try (Checkpoint saved = Checkpoint.newest(folder);
        Model same = plain.settingsOf(saved).build();
        Model unscaled = plain.normalizeFeatures(false).build()) {
      same.loadBest(saved);
      assertThat(same.weightsSha256()).isEqualTo(trained);
      assertThat(exercise.trainer(same).epochs(2).checkpoints(folder, 9).fit().epochs())
          .isEqualTo(2);
      assertThatThrownBy(() -> unscaled.loadBest(saved))
          .hasMessageContaining("normalized features true, not false");
    }
    Files.copy(
        Path.of("src/test/resources/formats/trainer-v1.gfx"),
        folder.resolve("checkpoint-0000000009.gfx"));
    try (Checkpoint old = Checkpoint.newest(folder)) {
      assertThatThrownBy(() -> plain.settingsOf(old))
          .hasMessageContaining("no usable setting \"hidden width\"");
    }
  }

  @Test
  void sparksLossOfVersion1CountsInTheResumedEpoch() throws IOException {
    Exercise exercise = Exercise.classes();
    List<Double> losses = new ArrayList<>();
    try (Model model = exercise.builder().replicated(_ -> {}).build()) {
      Map<String, Tensor> state = new LinkedHashMap<>(model.save());
      model.parameters().weights().forEach((name, tensor) -> state.put("best/" + name, tensor));
      Stream.of("epochs", "best-epoch", "waiting-since", "best-score", "best-metric")
          .forEach(name -> state.put("loop/" + name, Tensor.ofLongs(0)));
      state.put("loop/batches", Tensor.ofLongs(5));
      state.put("loss/sum", Tensor.ofFloats(0));
      state.put("loss/count", Tensor.ofLongs(0));
      state.put("replica/loss", Tensor.ofLongs(Double.doubleToLongBits(7.5)));
      Path file = folder.resolve("checkpoint-0000000001.gfx");
      Checkpoint.write(file, Map.of("workers", "1", "layers", "2"), state);
      ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).putInt(8, 1);
      CRC32C checksum = new CRC32C();
      checksum.update(bytes.array(), 0, bytes.limit() - 4);
      Files.write(file, bytes.putInt(bytes.limit() - 4, (int) checksum.getValue()).array());

      exercise
          .trainer(model)
          .epochs(1)
          .checkpoints(folder, 9)
          .onEpoch(epoch -> losses.add(epoch.loss()))
          .fit();
    }
    assertThat(losses).containsExactly(1.5);
    try (Model alone = exercise.builder().build()) {
      assertThatThrownBy(exercise.trainer(alone).checkpoints(folder, 9)::fit)
          .hasMessageContaining("replicas, not sampled batches");
    }
  }

  @Test
  void anotherModelOrASecondRunIsRefused() {
    String best = TrainingProcess.checkpointed(folder, 3);
    Exercise exercise = Exercise.links();
    try (Model wider = exercise.builder().hidden(10).build();
        Model same = exercise.builder().seed(9).build()) {
      assertThatThrownBy(() -> wider.loadBest(folder)).hasMessageContainingAll("x 9]", "x 10]");
      assertThatThrownBy(exercise.trainer(same).checkpoints(folder, 1)::fit)
          .hasMessageContaining("seed 0, not 9");
      same.loadBest(folder);
      assertThat(same.weightsSha256()).isEqualTo(best);
    }
    try (CheckpointFolder _ = CheckpointFolder.open(folder, Map.of(), Map.of())) {
      assertThatThrownBy(() -> TrainingProcess.checkpointed(folder, 4))
          .hasMessageContaining("another run");
    }
  }
}
