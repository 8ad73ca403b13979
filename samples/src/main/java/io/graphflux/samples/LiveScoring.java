package io.graphflux.samples;

import io.graphflux.dataset.Dataset;
import io.graphflux.live.Answer;
import io.graphflux.live.LiveGraph;
import io.graphflux.live.Question;
import io.graphflux.live.Scorer;
import io.graphflux.live.Update;
import io.graphflux.training.Model;
import java.nio.file.Path;
import reactor.core.publisher.Flux;

/** Scores a node that came after training, and saves the graph that has it. */
public final class LiveScoring {
  private LiveScoring() {}

  /** The data set has the node {@code alice} and a feature {@code feat} of two numbers. */
  public static Answer scoreDave(Dataset data, Path checkpoints, Path state) {
    try (Model model = Model.open(checkpoints);
        LiveGraph live = LiveGraph.builder(data).serving(model).build()) {
      Flux<Update> updates =
          Flux.just(
              Update.node("dave").with("feat", 0.5f, 1f).at("payments-0", 7),
              Update.edge("alice", "dave").at("payments-0", 8));
      live.apply(updates).doOnNext(bad -> System.err.println(bad.reason())).blockLast();
      live.saveTo(state);
      return new Scorer(live, model).score(Question.node("dave"));
    }
  }
}
