package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import io.graphflux.accelerator.Accelerator;
import io.graphflux.accelerator.Mode;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.fixtures.EmulatedJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModeTest {
  @Test
  void withNoGpuTheDefaultSaysSoAndANamedModeIsRefused() {
    assumeTrue(Accelerator.whyUnavailable().isPresent(), "there is a GPU");
    Cli fallback = Cli.run("train", "--epochs=1", "--fanout=1", "--num-hidden=4", "--json");
    assertThat(fallback.lines().getLast().get("mode").getAsString()).isEqualTo("cpu-cpu-cpu");
    assertThat(fallback.err()).contains("Using cpu-cpu-cpu");
    assertThat(Cli.run("sample", "communities", "--mode", "cpu-cpu-cuda").refusal())
        .contains("no GPU can be used", "use the mode cpu-cpu-cpu");
  }

  @Test
  void unknownValuesAreRefusedWithTheKnownOnes() {
    assertThat(Cli.run("train", "--mode", "cuda-cpu-cpu").refusal())
        .contains("cuda-cpu-cpu", "cuda-pinned-cuda");
    assertThat(Cli.run("train", "--precision", "low").refusal()).contains("low", "highest");
    assertThat(Cli.run("train", "--mode", "cpu-cpu-cpu", "--num-gpu-cached-features", 9).refusal())
        .contains("9 rows", "pinned");
  }

  @Test
  void commandsGiveTheCpusResultsOnTheEmulatedDriver(@TempDir Path scratch) throws IOException {
    EmulatedJvm.run(OnGpu.class, scratch);
  }

  static final class OnGpu {
    static void main(String[] args) throws IOException {
      Path data = Path.of(args[0], "data");
      Path report = Path.of(args[0], "report.html");
      CommunityGraph.of(200).degree(4).featureWidth(8).writeTo(data);
      Function<Mode, List<JsonObject>> sample =
          mode ->
              Cli.run(
                      "sample",
                      data,
                      "--fanout=3,3",
                      "--batch-size=50",
                      "--features=feat",
                      "--json",
                      "--mode",
                      mode)
                  .lines();
      for (Mode mode : Mode.values()) {
        assertThat(sample.apply(mode)).hasSize(3).isEqualTo(sample.apply(Mode.CPU_CPU_CPU));
      }

      List<Object> bench =
          List.of(
              "bench",
              data,
              "--batch-size=20",
              "--fanout=2",
              "--batches=4",
              "--warmup=1",
              "--json");
      assertThat(
              run(bench, "--mode=cuda-pinned-cuda", "--num-gpu-cached-features=64")
                  .getLast()
                  .get("cache_miss_rate")
                  .getAsDouble())
          .isStrictlyBetween(0.0, 1.0);

      for (String variant : List.of("--fanout=3,3", "--history")) {
        List<Object> train =
            new ArrayList<>(
                List.of(
                    "train",
                    data,
                    variant,
                    "--epochs=2",
                    "--num-hidden=8",
                    "--precision=highest",
                    "--json"));
        train.add(variant.equals("--history") ? "--parts=3" : "--batch-size=50");
        List<JsonObject> cpu = run(train, "--mode=cpu-cpu-cpu");
        List<JsonObject> gpu = run(train, "--num-gpu-cached-features=64", "--report=" + report);
        assertThat(gpu.getLast().get("mode").getAsString()).isEqualTo("pinned-pinned-cuda");
        assertThat(gpu.getLast().get("cache_miss_rate").getAsDouble()).isStrictlyBetween(0.0, 1.0);
        assertThat(gpu.get(1).get("loss").getAsDouble())
            .isCloseTo(cpu.get(1).get("loss").getAsDouble(), within(1e-4));
        assertThat(gpu.getLast().get("test_accuracy"))
            .isEqualTo(cpu.getLast().get("test_accuracy"));
        assertThat(Files.readString(report)).contains("cuda:0 model", "cuda:0 feature fetch");
      }
    }

    private static List<JsonObject> run(List<Object> command, Object... flags) {
      return Cli.run(Stream.concat(command.stream(), Stream.of(flags)).toArray()).lines();
    }
  }
}
