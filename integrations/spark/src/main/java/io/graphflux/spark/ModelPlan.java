package io.graphflux.spark;

import io.graphflux.features.FeatureStore;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.io.Serializable;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.Function;

/** How any task builds the model, and where its weights are saved. */
record ModelPlan(
    Storage storage, Function<Model.Builder, Model.Builder> settings, Folder checkpoints)
    implements Serializable {
  Model.Builder builder(FeatureStore features) throws Exception {
    return settings.call(
        Model.builder(storage.graph(), features, new Objective.Classes(storage.classCount()))
            .threads(TaskContext.get().cpus()));
  }
}
