package io.graphflux.training;

import io.graphflux.batch.MiniBatch;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureStore;
import io.graphflux.graph.Graph;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import reactor.core.publisher.Flux;

/**
 * A network, its loss and its Adam optimiser. One thread at a time uses it, and its builder's
 * caller closes it. It never closes a batch that it is handed. Implemented only by GraphFlux.
 */
public interface Model extends AutoCloseable {
  /** The name of the features that {@link #infer} and {@link #embed} give. */
  String OUTPUT = "output";

  /** The name of the features that {@link #learnedInputs} gives. */
  String EMBEDDING = "embedding";

  /**
   * Starts a model for batches of {@code graph}. A node type with no input feature in {@code
   * features} gets a learned embedding.
   */
  static Builder builder(Graph graph, FeatureStore features, Objective objective) {
    return ServiceLoader.load(Provider.class, Model.class.getClassLoader())
        .findFirst()
        .orElseThrow()
        .builder(graph, features, objective);
  }

  /** The features that batches must bring, for {@code Stages.fetchFeatures}. There may be none. */
  List<FeatureKey> inputs();

  /** Takes one optimiser step on a labelled batch, which must be on the model's device. */
  void step(MiniBatch batch);

  /**
   * The mean loss of the steps since the last call, or NaN if there were none. It waits for them.
   */
  double takeLoss();

  /** By item type, a row of logits for each seed, on the CPU. They are freed with the batch. */
  Map<String, Tensor> predict(MiniBatch batch);

  /** As {@link #predict}, but for seed nodes, the rows that the other {@code embed} gives. */
  Map<String, Tensor> embed(MiniBatch batch);

  /**
   * Runs a pipeline of labelled batches to its end, on this thread, and scores the predictions.
   * Links with one negative each are ranked among all the negatives of their type.
   */
  Scores evaluate(Flux<MiniBatch> batches);

  /**
   * Layer-wise inference over all edges but a link task's held-out ones. A model that was trained
   * on each seed's past refuses it. It gives each node type a feature {@link #OUTPUT} on {@code
   * device}, valid while {@code lease} is open: logits, or for links the rows that the decoder
   * reads. {@code features} is only read.
   */
  FeatureStore infer(Graph graph, FeatureStore features, Device device, Lease lease);

  /** As {@link #infer}, but the rows from which the last layer, or the link decoder, predicts. */
  FeatureStore embed(Graph graph, FeatureStore features, Device device, Lease lease);

  /** The learned input rows, as features {@link #EMBEDDING}, valid while this model is open. */
  FeatureStore learnedInputs();

  /**
   * Takes the best weights from the newest checkpoint that a {@link Trainer} left in a folder. It
   * refuses those of another network, or for other node ids, classes or feature columns.
   */
  void loadBest(Path checkpoints);

  /** The SHA-256 of all weights and embeddings, in hexadecimal. */
  String weightsSha256();

  /** Frees the weights. Closing again does nothing. */
  @Override
  void close();

  /** The service behind {@link #builder}. It is not for users to call or implement. */
  interface Provider {
    Builder builder(Graph graph, FeatureStore features, Objective objective);
  }

  /** Collects a model's settings. Not thread-safe. */
  interface Builder {
    /** {@link Architecture#SAGE} by default. */
    Builder architecture(Architecture architecture);

    /** The name of the input feature; {@code feat} by default. */
    Builder feature(String name);

    /** One per fanout; 3 by default. */
    Builder layers(int count);

    /** 256 by default. */
    Builder hidden(int width);

    /**
     * For node types without the input feature; 64 by default. With 0 their input is a constant, so
     * the model learns from structure alone and carries over to nodes that it never saw.
     */
    Builder embeddingWidth(int width);

    /** 0.5 by default. */
    Builder dropout(double probability);

    /** 0.001 by default. */
    Builder learningRate(double rate);

    /** An L2 penalty on the network's weights, not on embeddings; 0 by default. */
    Builder weightDecay(double factor);

    /** Scales the network's gradients down to this norm; 0, the default, never does. */
    Builder clipNorm(double norm);

    /** Decides the first weights; 0 by default. Dropout follows the batches' seed. */
    Builder seed(long seed);

    /** The most CPU threads that compute; all cores by default. It changes no result. */
    Builder threads(int count);

    /** The CPU by default. */
    Builder device(Device device);

    Model build();
  }
}
