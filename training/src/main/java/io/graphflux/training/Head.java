package io.graphflux.training;

import io.graphflux.batch.Batch;
import io.graphflux.batch.BlockBatch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.autograd.Losses;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.batch.Trail;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Turns a network's output into logits for a batch's seeds, and those into a loss. */
final class Head {
  private final Objective objective;
  private final Map<String, LinkDecoder> decoders = new LinkedHashMap<>();

  Head(Parameters parameters, Objective objective, List<EdgeType> edgeTypes, Shape shape) {
    this.objective = objective;
    if (objective instanceof Objective.Links) {
      edgeTypes.forEach(
          type ->
              decoders.put(
                  type.name(),
                  LinkDecoder.add(parameters, type, shape.outputs(), shape.weightDecay())));
    }
  }

  /** A row for each seed of the item type. */
  Value logits(Tape tape, Map<String, Value> outputs, BlockBatch batch, String itemType) {
    Tensor rows = batch.seedRows(itemType);
    if ((rows.columns() == 2) != (objective instanceof Objective.Links)) {
      throw Checks.refuse(
          "the model's objective is %s, but the seeds are %s; build it with the objective of this task",
          objective, rows.columns() == 2 ? "links" : "nodes");
    }
    if (rows.columns() == 1) {
      return ofNodes(tape, outputs, batch, itemType);
    }
    EdgeType type = EdgeType.of(itemType);
    return Checks.known("edge type", itemType, decoders)
        .logits(
            tape,
            Checks.known("node type", type.source(), outputs),
            Checks.known("node type", type.destination(), outputs),
            rows);
  }

  /** The output's row for each seed node of the type. */
  static Value ofNodes(Tape tape, Map<String, Value> outputs, BlockBatch batch, String nodeType) {
    if (batch.seeds(nodeType).columns() != 1) {
      throw Checks.refuse("embed: the seeds are links; give nodes");
    }
    if (Seeded.areGraphs(BaseBatch.of(batch).core().columns(nodeType))) {
      throw Checks.refuse("the seeds are whole graphs, and this model does not pool; give nodes");
    }
    Value all = Checks.known("node type", nodeType, outputs);
    return Trail.of(batch).steps().contains("findItems")
        ? Ops.select(tape, all, batch.seedRows(nodeType))
        : Ops.head(tape, all, batch.seeds(nodeType).rows());
  }

  /** Adds the mean loss over all seeds to {@code total}, and leaves its gradient on the tape. */
  void addLoss(Tape tape, Map<String, Value> outputs, BlockBatch batch, Tensor total) {
    for (String type : batch.itemTypes()) {
      Value logits = logits(tape, outputs, batch, type);
      if (objective instanceof Objective.Classes) {
        Losses.crossEntropy(tape, logits, labels(batch, type), batch.seedCount(), total);
      } else {
        Losses.binaryCrossEntropy(
            tape, logits, labels(batch, type), (long) batch.seedCount() * logits.columns(), total);
      }
    }
  }

  static Tensor labels(Batch batch, String itemType) {
    if (!batch.columnNames(itemType).contains("labels")) {
      throw Checks.refuse(
          "the seeds%s have no column \"labels\"; add one to the item set, or for links add the stage sampleNegatives",
          Checks.ofType(itemType));
    }
    return batch.labels(itemType);
  }
}
