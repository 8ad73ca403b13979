package io.graphflux.internal.batch;

import io.graphflux.batch.Batch;
import io.graphflux.internal.kernels.Draw;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * How a batch came about, for the stages and models that come later.
 *
 * @param source the item set that its seeds were cut from
 * @param sight what the newest of the steps let it see
 * @param steps the stages that chose its links and edges, with their settings
 * @param filters by edge type, what its newest layer was drawn under, on the device that drew it
 */
public record Trail(
    Object source, Object sight, List<String> steps, Map<String, Draw.Filter> filters) {
  public static Trail of(Batch batch) {
    return BaseBatch.of(batch).core().trail();
  }

  /** Notes a stage with its settings, and what it lets the batch see. */
  public Trail then(String step, Object seen) {
    List<String> longer = new ArrayList<>(steps);
    longer.add(step);
    return new Trail(source, seen, longer, filters);
  }

  public Trail drawnUnder(Map<String, Draw.Filter> newest) {
    return new Trail(source, sight, steps, newest);
  }
}
