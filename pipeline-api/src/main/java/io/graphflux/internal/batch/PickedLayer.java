package io.graphflux.internal.batch;

import io.graphflux.batch.LayerBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.kernels.Picks;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A {@link LayerBatch}. */
public final class PickedLayer extends BaseBatch implements LayerBatch {
  /** One edge type's picks, and what their positions refer to. */
  public record TypedPicks(EdgeType type, Places places, Picks picks) {}

  private final Layers layers;
  private final Map<String, TypedPicks> picks;

  public PickedLayer(BatchCore core, Layers layers, Map<String, TypedPicks> picks) {
    super(core);
    this.layers = layers;
    this.picks = picks;
  }

  public Layers layers() {
    return layers;
  }

  /** By edge type, in the graph's order. */
  public Map<String, TypedPicks> picks() {
    return picks;
  }

  @Override
  public Tensor destinations(String nodeType) {
    return layers.nodes(nodeType).ids();
  }

  @Override
  public Tensor indptr(String edgeType) {
    return Checks.known("edge type", edgeType, picks).picks().indptr();
  }

  @Override
  public Tensor sources(String edgeType) {
    return Checks.known("edge type", edgeType, picks).picks().sources().ids();
  }

  @Override
  public LayerBatch withColumn(String itemType, String name, Tensor values) {
    return new PickedLayer(core().withColumn(itemType, name, values), layers, picks);
  }

  @Override
  void addStructure(Map<String, Tensor> all) {
    layers.addTo(all);
    for (String type : picks.keySet()) {
      all.put("indptr" + Checks.ofType(type), indptr(type));
      all.put("sources" + Checks.ofType(type), sources(type));
    }
  }

  @Override
  PickedLayer moved(BatchCore movedCore, UnaryOperator<Tensor> move) {
    return new PickedLayer(
        movedCore,
        layers.moved(move),
        Ordered.mapValues(
            picks, old -> new TypedPicks(old.type(), old.places(), old.picks().moved(move))));
  }
}
