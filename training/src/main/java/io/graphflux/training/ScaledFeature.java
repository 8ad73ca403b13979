package io.graphflux.training;

import io.graphflux.cache.Float32Feature;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.internal.memory.DenseTensor;
import java.util.function.BiFunction;

/** A feature whose rows are scaled as they are read, on a model's device and as in its batches. */
final class ScaledFeature extends FeatureView {
  private final Device model;
  private final BiFunction<Tape, Value, Value> scale;

  ScaledFeature(Feature source, Device model, BiFunction<Tape, Value, Value> scale) {
    super(Float32Feature.of(source));
    this.model = model;
    this.scale = scale;
  }

  @Override
  protected Feature over(Feature version) {
    return new ScaledFeature(version, model, scale);
  }

  @Override
  public Device device() {
    return source().device();
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    try (Tape tape = Tape.inference(model)) {
      DenseTensor.of(out).copyFrom(scale.apply(tape, tape.read(source(), ids)).tensor());
    }
  }
}
