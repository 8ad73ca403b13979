package io.graphflux.internal.batch;

import io.graphflux.batch.Batch;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.memory.TensorLease;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * How a batch came about, for the stages and models that come later.
 *
 * @param source the item set that its seeds were cut from
 * @param sight what the newest of the steps let it see
 * @param steps the stages that chose its links and edges, with their settings
 * @param degrees by edge type, under all that its newest layer was drawn under
 */
public record Trail(Object source, Object sight, List<String> steps, Map<String, Degrees> degrees) {
  /** Counts, as int32, the edges from other nodes that a layer could have drawn for each node. */
  public interface Degrees {
    /** {@code loops} false promises that the graph has no self-loop. */
    Tensor of(Nodes nodes, boolean loops, TensorLease lease);
  }

  public static Trail of(Batch batch) {
    return BaseBatch.of(batch).core().trail();
  }

  /** Notes a stage with its settings, and what it lets the batch see. */
  public Trail then(String step, Object seen) {
    List<String> longer = new ArrayList<>(steps);
    longer.add(step);
    return new Trail(source, seen, longer, degrees);
  }

  public Trail drawnUnder(Map<String, Degrees> newest) {
    return new Trail(source, sight, steps, newest);
  }
}
