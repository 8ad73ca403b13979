package io.graphflux.samples.djl;

import static java.util.Objects.requireNonNull;

import ai.djl.Model;
import ai.djl.engine.Engine;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Parameter;
import ai.djl.training.DefaultTrainingConfig;
import ai.djl.training.GradientCollector;
import ai.djl.training.Trainer;
import ai.djl.training.initializer.XavierInitializer;
import ai.djl.training.loss.Loss;
import ai.djl.training.optimizer.Optimizer;
import ai.djl.training.tracker.Tracker;
import ai.djl.util.Pair;
import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Tensor;
import io.graphflux.djl.NDBatch;
import io.graphflux.pipeline.Batches;
import io.graphflux.training.Trainable;
import java.util.LinkedHashMap;
import java.util.Map;
import reactor.core.publisher.Flux;

/** {@link DjlSage} with DJL's own loss and optimizer, as a model that GraphFlux can train. */
final class DjlModel implements Trainable, AutoCloseable {
  private static final int HIDDEN = 256;
  private static final float LEARNING_RATE = 0.001f;

  private final Model model = Model.newInstance("sage", "PyTorch");
  private final Trainer trainer;

  DjlModel(int width, int classes, int layers, int seed) {
    Engine engine = Engine.getEngine("PyTorch");
    engine.setRandomSeed(seed);
    DefaultTrainingConfig config =
        new DefaultTrainingConfig(Loss.softmaxCrossEntropyLoss())
            .optDevices(engine.getDevices(1))
            .optOptimizer(
                Optimizer.adam().optLearningRateTracker(Tracker.fixed(LEARNING_RATE)).build())
            .optInitializer(
                new XavierInitializer(
                    XavierInitializer.RandomType.UNIFORM, XavierInitializer.FactorType.IN, 1),
                Parameter.Type.WEIGHT);
    model.setBlock(new DjlSage(width, HIDDEN, classes, layers));
    trainer = model.newTrainer(config);
    trainer.initialize(new Shape(1, width));
  }

  @Override
  public Step step(MiniBatch batch) {
    float loss;
    try (NDBatch arrays = NDBatch.copyOf(batch, trainer.getManager());
        GradientCollector gradients = trainer.newGradientCollector()) {
      NDList logits = trainer.forward(inputs(arrays));
      NDArray mean = trainer.getLoss().evaluate(new NDList(arrays.labels()), logits);
      gradients.backward(mean);
      loss = mean.getFloat();
    }
    trainer.step();
    return new Step(Tensor.ofFloats(loss));
  }

  /** The weights alone, since DJL keeps its optimizer's moments to itself. */
  @Override
  public Map<String, Tensor> save() {
    Map<String, Tensor> saved = new LinkedHashMap<>();
    for (Pair<String, Parameter> parameter : model.getBlock().getParameters()) {
      saved.put(
          parameter.getKey(), Tensor.ofFloats(parameter.getValue().getArray().toFloatArray()));
    }
    return saved;
  }

  @Override
  public void load(Map<String, Tensor> saved) {
    for (Pair<String, Parameter> parameter : model.getBlock().getParameters()) {
      parameter
          .getValue()
          .getArray()
          .set(requireNonNull(saved.get(parameter.getKey())).toFloatArray());
    }
  }

  double accuracy(Flux<MiniBatch> pipeline) {
    long hits = 0;
    long seeds = 0;
    try (Batches<MiniBatch> batches = Batches.of(pipeline)) {
      for (MiniBatch batch : batches) {
        try (NDBatch arrays = NDBatch.copyOf(batch, trainer.getManager())) {
          NDArray guesses = trainer.evaluate(inputs(arrays)).head().argMax(1);
          hits += guesses.eq(arrays.labels()).countNonzero().getLong();
          seeds += batch.seedCount();
        }
      }
    }
    return (double) hits / seeds;
  }

  @Override
  public void close() {
    trainer.close();
    model.close();
  }

  private static NDList inputs(NDBatch arrays) {
    NDList inputs = new NDList(arrays.nodeFeature("feat"));
    for (int layer = 0; layer < arrays.layers(); layer++) {
      inputs.add(arrays.edges(layer).sources());
      inputs.add(arrays.edges(layer).indptr());
    }
    return inputs;
  }
}
