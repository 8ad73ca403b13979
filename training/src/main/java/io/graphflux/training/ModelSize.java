package io.graphflux.training;

import io.graphflux.device.DataType;
import io.graphflux.device.OutOfDeviceMemoryException;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.Backend;
import io.graphflux.internal.memory.TensorLease;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** Refuses a model that cannot fit its device before any of it is made, and names what is large. */
final class ModelSize {
  private ModelSize() {}

  static void requireRoom(Model.Builder recipe, Schema schema) {
    Map<String, Double> floats = floatsByCause(recipe, schema);
    long wanted =
        (long) Math.min(1L << 58, floats.values().stream().mapToDouble(Double::doubleValue).sum());
    try (TensorLease trial = new TensorLease()) {
      Tensor _ = trial.allocateTable(recipe.device, DataType.FLOAT32, wanted, 1);
    } catch (OutOfDeviceMemoryException _) {
      throw new OutOfDeviceMemoryException(
          recipe.device.name(),
          wanted * Float.BYTES,
          recipe.device.memory(),
          "the model itself is too big, mostly because of "
              + Collections.max(floats.entrySet(), Map.Entry.comparingByValue()).getKey());
    }
  }

  /** The large matrices alone, each with Adam's two moments, its gradient and its best copy. */
  private static Map<String, Double> floatsByCause(Model.Builder recipe, Schema schema) {
    boolean sage = recipe.architecture == Architecture.SAGE;
    double copies = Backend.of(recipe.device).onHost() ? 5 : 4;
    double hidden = recipe.hidden;
    int relations = schema.edgeTypes().size();
    Map<String, Double> floats = new LinkedHashMap<>();
    for (String type : schema.nodes().keySet()) {
      int width = schema.input(type).width();
      int count = schema.input(type).count();
      long leaving =
          schema.edgeTypes().stream().filter(edges -> sage && edges.source().equals(type)).count();
      String nodes = " nodes" + Checks.ofType(type);
      String squared = sage ? ", squared for each of " + leaving + " edge types" : "";
      floats.put(
          "the " + width + " input columns of the" + nodes + squared + "; use fewer",
          copies * width * (leaving * (width + hidden) + hidden));
      floats.put(
          "the embeddings of " + count + nodes + "; lower their width",
          (copies - 1) * width * count);
    }
    double squares =
        switch (recipe.architecture) {
          case SAGE -> (recipe.layers - 1.0) * (2 * relations + schema.nodes().size());
          case GCN, GAT -> Math.max(0, recipe.layers - 2);
          case GCNII -> recipe.layers;
          case APPNP -> 0;
        };
    boolean links = recipe.objective.isForLinks();
    String each = " for each of " + relations + " edge types; lower it, or merge edge types";
    floats.put(
        "the hidden width " + recipe.hidden + each,
        copies
            * hidden
            * hidden
            * (squares + (links && recipe.decoder != Decoder.DOT ? 3 * relations : 0)));
    int outputs = recipe.objective.count();
    floats.put(
        outputs + " classes, one for every number up to the largest label; correct that label",
        links ? 0 : copies * (hidden + 1) * outputs * schema.nodes().size());
    return floats;
  }
}
