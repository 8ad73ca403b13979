package io.graphflux.cli;

import io.graphflux.accelerator.Placement;
import io.graphflux.cli.report.RunLog;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.device.Device;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import io.graphflux.internal.memory.TensorLease;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A data set's task, graph and features, each where the mode wants it. Its opener closes it. */
record TrainingData(
    Dataset data,
    Task task,
    Placement placement,
    Graph graph,
    FeatureStack stack,
    FeatureStore features,
    RunLog log,
    TensorLease resources)
    implements AutoCloseable {
  /** {@code taskName} is null for the first task. */
  static TrainingData open(
      @Nullable Path folder,
      @Nullable String taskName,
      DataOptions source,
      PlacementOptions places,
      Output output) {
    TensorLease resources = new TensorLease();
    try {
      Dataset data = source.open(folder);
      resources.onClose(data::close);
      Task task = taskName == null ? data.task() : data.task(taskName);
      FeatureStack stack = source.features(data, false);
      resources.onClose(stack::close);
      Placement placement = places.open(output);
      resources.onClose(placement::close);
      FeatureStore features = places.features(placement, stack);
      List<Device> devices =
          Stream.of(Device.cpu(), placement.featureDevice(), placement.modelDevice())
              .distinct()
              .toList();
      return new TrainingData(
          data,
          task,
          placement,
          placement.graph(data.graph()),
          stack,
          features,
          new RunLog(devices, () -> stack.missRate(features)),
          resources);
    } catch (RuntimeException | Error e) {
      resources.close();
      throw e;
    }
  }

  /** Of the cache nearest the model, if there is one. */
  OptionalDouble missRate() {
    return stack.missRate(features);
  }

  /** Enough to tell that a checkpoint belongs to another data set. */
  String summary() {
    return data.graph().nodeCount() + " nodes and " + data.graph().edgeCount() + " edges";
  }

  @Override
  public void close() {
    resources.close();
  }
}
