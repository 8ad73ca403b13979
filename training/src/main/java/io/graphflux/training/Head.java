package io.graphflux.training;

import io.graphflux.batch.BlockBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.autograd.Ops;
import io.graphflux.internal.autograd.Parameters;
import io.graphflux.internal.autograd.Shape;
import io.graphflux.internal.autograd.Tape;
import io.graphflux.internal.autograd.Value;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.batch.Trail;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns a network's output into a row for each of a batch's seeds: a node, a link or a graph. */
final class Head {
  private final Objective objective;
  private final boolean dot;
  private final Map<String, LinkDecoder> decoders = new LinkedHashMap<>();
  private final @Nullable Pooling pooling;

  Head(Parameters parameters, Model.Builder recipe, Schema schema) {
    objective = recipe.objective;
    dot = recipe.decoder == Decoder.DOT;
    Shape shape = Recipe.shape(recipe);
    if (objective.isForLinks() && !dot) {
      for (EdgeType type : schema.edgeTypes()) {
        decoders.put(
            type.name(), LinkDecoder.add(parameters, type, shape.outputs(), shape.weightDecay()));
      }
    }
    pooling =
        objective instanceof Objective.Graphs
            ? Pooling.add(parameters, shape, objective.count())
            : null;
  }

  /** Whether the network's output is already the prediction, as it is for nodes. */
  static boolean passesOn(Objective objective) {
    return !objective.isForLinks() && !(objective instanceof Objective.Graphs);
  }

  boolean isDot() {
    return dot;
  }

  /** A row for each seed of the item type. */
  Value logits(Tape tape, Map<String, Value> outputs, BlockBatch batch, String itemType) {
    Tensor rows = batch.seedRows(itemType);
    requireKind((rows.columns() == 2) == objective.isForLinks(), batch, itemType);
    if (pooling != null) {
      return pooling.logits(tape, nodesOfGraphs(outputs, batch, itemType), batch);
    }
    if (rows.columns() == 1) {
      return embeddings(tape, outputs, batch, itemType);
    }
    EdgeType type = EdgeType.of(itemType);
    Value from = end(tape, Checks.known("node type", type.source(), outputs), rows, 0);
    Value to = end(tape, Checks.known("node type", type.destination(), outputs), rows, 1);
    return dot
        ? Ops.rowSums(tape, Ops.multiply(tape, from, to))
        : Checks.known("edge type", itemType, decoders).logits(tape, from, to);
  }

  /** The output's row for each seed node of the type, or its mean row for each graph. */
  Value embeddings(Tape tape, Map<String, Value> outputs, BlockBatch batch, String nodeType) {
    if (batch.seeds(nodeType).columns() != 1) {
      throw Checks.refuse("embed: the seeds are links; give nodes");
    }
    if (pooling != null) {
      return Pooling.means(tape, nodesOfGraphs(outputs, batch, nodeType), batch);
    }
    requireKind(!areGraphs(batch, nodeType), batch, nodeType);
    Value all = Checks.known("node type", nodeType, outputs);
    return Trail.of(batch).steps().contains("findItems")
        ? Ops.select(tape, all, batch.seedRows(nodeType))
        : Ops.head(tape, all, batch.seeds(nodeType).rows());
  }

  private Value nodesOfGraphs(Map<String, Value> outputs, BlockBatch batch, String type) {
    requireKind(areGraphs(batch, type), batch, type);
    return Checks.known("node type", type, outputs);
  }

  private void requireKind(boolean suits, BlockBatch batch, String type) {
    if (!suits) {
      throw Checks.refuse(
          "the model's objective is %s, but the seeds are %s; build it with the objective of this task",
          objective,
          batch.seeds(type).columns() == 2
              ? "links"
              : areGraphs(batch, type) ? "whole graphs" : "nodes");
    }
  }

  private static boolean areGraphs(BlockBatch batch, String type) {
    return Seeded.areGraphs(BaseBatch.of(batch).core().columns(type));
  }

  private static Value end(Tape tape, Value rows, Tensor pairs, int column) {
    Tensor picked = tape.lease().allocate(tape.device(), DataType.INT32, pairs.rows(), 1);
    tape.math().column(pairs, column, picked);
    return Ops.select(tape, rows, picked);
  }
}
