package io.graphflux.internal.batch;

import io.graphflux.batch.Block;
import io.graphflux.batch.BlockBatch;
import io.graphflux.batch.SingleGraph;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The part of {@link BlockBatch} that its two kinds share. */
public abstract sealed class Layered extends BaseBatch permits Sampled, Fetched {
  private final Layers layers;

  Layered(BatchCore core, Layers layers) {
    super(core);
    this.layers = layers;
  }

  public final Layers layers() {
    return layers;
  }

  /** This batch as one that can take features. */
  public abstract Fetched asFetched();

  public final List<Block> blocks() {
    return Collections.unmodifiableList(layers.blocks());
  }

  @Override
  final void addStructure(Map<String, Tensor> all) {
    layers.addTo(all);
  }

  public final Tensor seedRows(String itemType) {
    return Checks.known("item type", itemType, layers.seedRows());
  }

  public final SingleGraph toSingleGraph(SingleGraph.Repeats repeats) {
    return new MergedGraph(layers, repeats, lease());
  }
}
