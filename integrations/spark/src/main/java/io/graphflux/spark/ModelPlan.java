package io.graphflux.spark;

import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.internal.learner.Learner;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.io.Serializable;
import java.util.Set;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.Function;

/** How any task builds the model, and where its weights are saved. */
record ModelPlan(
    Storage storage, Function<Model.Builder, Model.Builder> settings, Folder checkpoints)
    implements Serializable {
  /** The caller closes it. */
  Learner build(FeatureStore features) throws Exception {
    Model.Builder builder =
        Model.builder(storage.graph(), features, new Objective.Classes(storage.classCount()))
            .threads(Math.max(1, TaskContext.get().cpuAmount().intValue()));
    Learner model = (Learner) settings.call(builder).build();
    Set<FeatureKey> learned = model.learnedInputs().keys();
    if (!learned.isEmpty()) {
      model.close();
      throw Checks.refuse(
          "SparkTrainer: the nodes%s have no input feature, and learned embeddings are not shared between workers; give every node type the feature",
          Checks.ofType(learned.iterator().next().type()));
    }
    return model;
  }
}
