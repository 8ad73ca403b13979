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
 * @param steps the stages that chose its links and edges, with their settings
 * @param filters by edge type, what its newest layer was drawn under, on the device that drew it
 */
public record Trail(Object source, List<String> steps, Map<String, Draw.Filter> filters) {
  public static Trail from(Object source) {
    return new Trail(source, List.of(), Map.of());
  }

  public static Trail of(Batch batch) {
    return BaseBatch.of(batch).core().trail();
  }

  Trail then(String step) {
    List<String> longer = new ArrayList<>(steps);
    longer.add(step);
    return new Trail(source, longer, filters);
  }

  public Trail drawnUnder(Map<String, Draw.Filter> newest) {
    return new Trail(source, steps, newest);
  }

  /** Whether each seed saw only its past. */
  public boolean isTimed() {
    return filters.values().stream().anyMatch(filter -> filter.timeBounds() != null);
  }
}
