package io.graphflux.cli;

import io.graphflux.accelerator.Placement;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.device.Lease;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import java.nio.file.Path;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** A data set's task, graph and features, each where the mode wants it. Its opener closes it. */
record TrainingData(
    Dataset data,
    @Nullable String taskName,
    Placement placement,
    Graph graph,
    FeatureStack stack,
    FeatureStore features,
    Lease resources)
    implements AutoCloseable {
  /** {@code taskName} is null for the first task. */
  static TrainingData open(
      @Nullable Path folder,
      @Nullable String taskName,
      DataOptions source,
      PlacementOptions places,
      Output output) {
    Lease resources = Lease.open();
    try {
      Dataset data = source.open(folder);
      resources.onClose(data::close);

      FeatureStack stack = source.features(data, false);
      resources.onClose(stack::close);
      Placement placement = places.open(output, stack);
      resources.onClose(placement::close);
      FeatureStore features = places.features(placement, stack);

      return new TrainingData(
          data, taskName, placement, placement.graph(data.graph()), stack, features, resources);
    } catch (RuntimeException | Error e) {
      resources.close();
      throw e;
    }
  }

  Task task() {
    return taskName == null ? data.task() : data.task(taskName);
  }

  /** Of the cache nearest the model, if there is one. */
  OptionalDouble missRate() {
    return stack.missRate(features);
  }

  /** A builder for the task. */
  Model.Builder modelBuilder() {
    return Model.builder(graph, features, Objective.of(task()));
  }

  /** The model on its device. */
  Model build(Model.Builder builder, CommonOptions common) {
    return own(
        builder.threads(common.threads()).device(placement.modelDevice()).build(), common.output());
  }

  /** Closes the model with this, and shows how far its inference is. */
  Model own(Model model, Output output) {
    Progress bar = output.progress("infer", 100);
    resources.onClose(model::close);
    resources.onClose(bar::close);
    model.onInference(bar::stepTo);
    return model;
  }

  @Override
  public void close() {
    resources.close();
  }
}
