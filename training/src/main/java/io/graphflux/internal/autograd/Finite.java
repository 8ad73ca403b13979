package io.graphflux.internal.autograd;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.files.Io;
import io.graphflux.graph.Graph;
import io.graphflux.internal.kernels.MathKernels;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.visibility.Origin;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;

/** Refuses NaN and infinity, which would otherwise pass for a prediction. */
public final class Finite {
  private Finite() {}

  /** {@code subject} says what a row of the host tensor is. */
  public static void require(Tensor rows, LongFunction<String> subject) {
    float[] values = rows.dataType().isFloat() ? rows.toFloatArray() : new float[0];
    for (int i = 0; i < values.length; i++) {
      if (!Float.isFinite(values[i])) {
        throw Checks.refuse(
            "%s is %s; replace NaN and huge values in the features by numbers, or if they have none, train with a lower learning rate",
            subject.apply(i / rows.columns()), values[i]);
      }
    }
  }

  /** Reads a whole feature of a graph's nodes or edges. */
  public static void require(Feature table, FeatureKey key, Graph graph) {
    String what = "the feature \"" + key.name() + "\"";
    LongFunction<String> subject =
        row ->
            key.domain() == FeatureKey.Domain.NODE
                ? ofNode(what, graph, key.type(), row)
                : what + " of the edge " + row + Checks.ofType(key.type());
    if (table.dataType().isFloat()) {
      FeatureRows.scan(table, (first, rows) -> require(rows, row -> subject.apply(first + row)));
    }
  }

  public static String ofNode(String what, Graph graph, String nodeType, long node) {
    return what
        + " of the node "
        + Io.excerpt(Origin.nameOf(graph, nodeType, (int) node))
        + Checks.ofType(nodeType);
  }

  /**
   * Whether the elements of float32 tensors, or their squares, have a finite sum. It waits for
   * them.
   */
  public static boolean sumOf(Collection<Tensor> tensors, boolean squared) {
    try (TensorLease lease = new TensorLease()) {
      Map<Device, Tensor> totals = new HashMap<>();
      for (Tensor tensor : tensors) {
        if (tensor.dataType() == DataType.FLOAT32) {
          Device device = FeatureRows.readerOf(tensor.device(), Device.cpu());
          Tensor total =
              totals.computeIfAbsent(device, _ -> lease.copy(Tensor.ofFloats(0), device));
          MathKernels.on(device).addSum(tensor, squared, total);
        }
      }
      return totals.values().stream().allMatch(total -> Float.isFinite(Losses.read(total)));
    }
  }
}
