package io.graphflux.spark;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.autograd.Counter;
import io.graphflux.internal.autograd.Losses;
import io.graphflux.internal.autograd.Parameter;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.fit.Session;
import io.graphflux.internal.learner.Fingerprints;
import io.graphflux.internal.learner.Learner;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/**
 * One rank's copy of the model. Each step takes the mean gradient over the seeds of all ranks, so
 * the copies stay equal bit for bit, and any rank's state is everybody's checkpoint.
 */
final class Replica implements Session {
  private final Counter lossSumBits = new Counter(Tensor.ofLongs(0));
  private final Learner model;
  private final Shard shard;
  private final Stage<SeedBatch, MiniBatch> loader;
  private final UnaryOperator<Items> batching;
  private final AllReduce peers;

  /** The seeds and the loss, then for each parameter whether it has a gradient, and that. */
  private final float[] message;

  Replica(
      Learner model,
      Shard shard,
      Stage<SeedBatch, MiniBatch> loader,
      UnaryOperator<Items> batching,
      AllReduce peers) {
    this.model = model;
    this.shard = shard;
    this.loader = loader;
    this.batching = batching;
    this.peers = peers;
    message =
        new float
            [model.parameters().all().stream()
                .mapToInt(parameter -> 1 + size(parameter))
                .reduce(2, Math::addExact)];
  }

  @Override
  public Parameters parameters() {
    return model.parameters();
  }

  /** The same on every rank and wherever the data is. The data set's id stands for its contents. */
  @Override
  public Map<String, String> fingerprints() {
    Items all = batching.apply(shard.items("train")).shard(0, 1);
    return Fingerprints.of(all, loader, _ -> model.experience().meaning());
  }

  @Override
  public Map<String, Tensor> state() {
    return Ordered.with(parameters().state(), "replica/loss", lossSumBits.cell());
  }

  @Override
  public double trainEpoch(int epoch, long firstBatch, LongConsumer stepped) {
    Items items = batching.apply(shard.items("train")).evenShards();
    try (Batches<MiniBatch> batches =
        Batches.of(items.epoch(epoch, firstBatch).transform(loader))) {
      for (MiniBatch batch : batches) {
        lossSumBits.set(Double.doubleToLongBits(lossSum() + model.run(() -> step(batch))));
        stepped.accept(batch.position().index() + 1);
      }
    }
    double mean = lossSum() / items.batchCount();
    lossSumBits.set(0);
    return mean;
  }

  @Override
  public double validate() {
    return accuracy("validation");
  }

  /** Over the shards of all ranks; NaN if the split is empty. */
  double accuracy(String split) {
    long seeds = shard.items(split).batches(1).batchCount();
    double own =
        model.evaluate(batching.apply(shard.items(split)).epoch(0).transform(loader)).accuracy();
    float[] counts = {(float) Math.round(own * seeds), (float) seeds};
    peers.sum(counts);
    return (double) counts[0] / counts[1];
  }

  private float step(MiniBatch batch) {
    try (Tape tape = Tape.training(parameters().device(), batch.position().randomSeed("dropout"))) {
      Tensor loss = tape.zero();
      model.addLoss(tape, batch, loss);
      tape.backward();
      Arrays.fill(message, 0);
      message[0] = 1;
      message[1] = Losses.read(loss);
      pack(tape);
      scale(batch.seedCount());
      peers.sum(message);
      scale(1 / message[0]);
      unpack(tape);
      model.adam().step(tape);
      return message[1];
    }
  }

  private void pack(Tape tape) {
    int at = 2;
    for (Parameter parameter : parameters().all()) {
      Tensor gradient = tape.of(parameter).gradient();
      if (gradient != null) {
        message[at] = 1;
        MemorySegment.copy(
            tape.lease().onHost(gradient).segment(),
            JAVA_FLOAT,
            0,
            message,
            at + 1,
            size(parameter));
      }
      at += 1 + size(parameter);
    }
  }

  /** A parameter that no rank's loss depended on gets no gradient, so Adam leaves it alone. */
  private void unpack(Tape tape) {
    int at = 2;
    for (Parameter parameter : parameters().all()) {
      if (message[at] > 0) {
        DenseTensor mean =
            tape.lease()
                .allocate(
                    Device.cpu(),
                    DataType.FLOAT32,
                    parameter.values().rows(),
                    parameter.values().columns());
        MemorySegment.copy(message, at + 1, mean.segment(), JAVA_FLOAT, 0, size(parameter));
        tape.of(parameter).contribute((gradient, _) -> DenseTensor.of(gradient).copyFrom(mean));
      }
      at += 1 + size(parameter);
    }
  }

  private void scale(float factor) {
    for (int i = 0; i < message.length; i++) {
      message[i] *= factor;
    }
  }

  private double lossSum() {
    return Double.longBitsToDouble(lossSumBits.get());
  }

  private static int size(Parameter parameter) {
    return Math.toIntExact(parameter.values().rows() * parameter.values().columns());
  }
}
