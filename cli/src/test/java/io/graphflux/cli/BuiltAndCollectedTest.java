package io.graphflux.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.dataset.TaskSpec;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Trainer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Data sets that are built in memory, or hold many graphs, as the other modules meet them. */
class BuiltAndCollectedTest {
  @TempDir Path folder;

  private static String weightsAfter(int epochs, Dataset data) {
    try (Model model =
        Model.builder(data.graph(), data.features(), Objective.of(data.task()))
            .layers(2)
            .hidden(8)
            .build()) {
      Stage<SeedBatch, MiniBatch> loader =
          Stages.sampleNeighbors(data.graph(), Fanouts.fromSeeds(3, 3))
              .then(Stages.fetchFeatures(data.features(), model.inputs()));
      Trainer.of(model, Items.of(data.task().train()).shuffle(1).batches(32), loader)
          .epochs(epochs)
          .fit();
      return model.weightsSha256();
    }
  }

  @Test
  void aBuiltDataSetTrainsTheWeightsThatItsFolderDoes() {
    try (Dataset source = CommunityGraph.of(200).generate()) {
      Task task = source.task();
      try (Dataset built =
          Dataset.builder("own", source.graph())
              .features(source.features())
              .task(TaskSpec.of("own"), task.test(), task.validation(), task.train())
              .build()) {
        built.writeTo(folder);
        try (Dataset opened = Dataset.open(folder)) {
          assertThat(weightsAfter(2, built))
              .isEqualTo(weightsAfter(2, opened))
              .isNotEqualTo(weightsAfter(1, built));
        }
      }
    }
  }

  private Desk molecules() {
    Desk desk = new Desk(folder);
    desk.put("tu/T_A.txt", "1, 3/3, 1");
    desk.put("tu/T_graph_indicator.txt", "1/3/1");
    desk.put("tu/T_node_attributes.txt", "1/5/2");
    desk.put("tu/T_graph_labels.txt", "1/2/1");
    assertThat(desk.counts("--edges ~/tu --split 1,0,0")).isEqualTo("3 2");
    return desk;
  }

  @Test
  void anImportedCollectionIsBatchedGraphByGraph() {
    List<String> batches =
        molecules()
            .read(
                data ->
                    Items.of(data.task().train())
                        .batches(1)
                        .epoch(0)
                        .transform(Stages.wholeGraphs(data.graph()))
                        .transform(Stages.fetchFeatures(data.features(), "feat"))
                        .map(
                            batch -> {
                              try (batch) {
                                return Arrays.toString(batch.nodeFeature("feat").toIntArray());
                              }
                            })
                        .collectList()
                        .block());
    assertThat(batches).containsExactly("[1, 2]", "[]", "[5]");
  }

  @Test
  void aTaskAboutGraphsIsShownAndTrainedAndTheOtherCommandsRefuseIt() {
    Desk desk = molecules();
    assertThat(desk.run("info ~/ds --json").lines().getFirst().get("tasks").toString())
        .contains("\"items\":\"graphs\"", "\"train\":3");
    assertThat(
            desk.run("train ~/ds --num-hidden 4 --json").lines().getLast().get("epochs").getAsInt())
        .as("epochs without a validation set")
        .isBetween(26, 100);
    assertThat(desk.run("train --history --parts 2 ~/ds").refusal()).contains("on node labels");
    for (String command : List.of("bench", "sample", "sample --ignore-times")) {
      assertThat(desk.run(command + " ~/ds").refusal()).contains("whole graphs");
    }
  }
}
