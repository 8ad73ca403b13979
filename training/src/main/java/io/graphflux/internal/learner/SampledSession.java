package io.graphflux.internal.learner;

import io.graphflux.batch.MiniBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.fit.Session;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.pipeline.Stage;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;

/** Training on the mini-batches that a loader makes of some items. */
public record SampledSession(
    Learner model, Items items, Stage<SeedBatch, MiniBatch> loader, DoubleSupplier validation)
    implements Session {
  public SampledSession {
    if (items.batchCount() == 0) {
      throw Checks.refuse(
          "train: an epoch has no batch; give it training items, or keep the last partial batch");
    }
  }

  @Override
  public Parameters parameters() {
    return model.parameters();
  }

  @Override
  public Map<String, String> fingerprints() {
    return Fingerprints.of(
        items,
        loader,
        batch -> {
          model.experience().willTrainOn(batch);
          return Fingerprints.of(model, (ItemSet) Trail.of(batch).source());
        });
  }

  @Override
  public double trainEpoch(int epoch, long firstBatch, LongConsumer stepped) {
    try (Batches<MiniBatch> batches =
        Batches.of(items.epoch(epoch, firstBatch).transform(loader))) {
      for (MiniBatch batch : batches) {
        model.step(batch);
        stepped.accept(batch.position().index() + 1);
      }
    }
    return model.takeLoss();
  }

  @Override
  public double validate() {
    return validation.getAsDouble();
  }
}
