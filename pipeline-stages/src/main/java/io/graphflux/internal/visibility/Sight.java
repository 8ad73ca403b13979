package io.graphflux.internal.visibility;

import io.graphflux.batch.Batch;
import io.graphflux.device.Tensor;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Checks;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.sampling.TemporalOptions;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Visibility;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Visibility}.
 *
 * @param task whose held-out links are hidden
 * @param time null if the items see all times, or leave that to their columns
 */
public record Sight(
    @Nullable TaskSets task, Role role, @Nullable TemporalOptions time, boolean ignoresTimes)
    implements Visibility {
  /** Which of a task's sets the items are from. */
  public enum Role {
    TRAINING,
    HELD_OUT,
    UNKNOWN
  }

  /** That of items that a user put together. */
  public static final Sight OWN = new Sight(null, Role.UNKNOWN, null, false);

  private record HiddenKey(TaskSets task, Optional<String> time) {}

  private record PlacedKey(CscGraph view) {}

  /** What a batch may see of {@code graph}. */
  public static Sight of(Batch batch, Graph graph) {
    Sight given =
        Trail.of(batch).source() instanceof ItemSet items ? (Sight) items.visibility() : OWN;
    return given.completed(BaseBatch.of(batch).core().items(), graph);
  }

  public static Sight of(ItemSet items, Graph graph) {
    Map<String, Map<String, Tensor>> columns =
        items.types().stream().collect(Collectors.toMap(type -> type, items::columns));
    return ((Sight) items.visibility()).completed(columns, graph);
  }

  /** Links from no task get the data set's first link task, and a column of times is obeyed. */
  private Sight completed(Map<String, Map<String, Tensor>> items, Graph graph) {
    boolean links =
        items.values().stream().anyMatch(columns -> TaskSets.seeds(columns).columns() == 2);
    Sight sight = links ? forLinksOf(graph) : this;
    return time != null || ignoresTimes
        ? sight
        : sight.withTime(Times.namedBy(items.values(), graph));
  }

  /** This sight, with a link task if it has no task and the graph's data set has one. */
  public Sight forLinksOf(Graph graph) {
    return task != null
        ? this
        : Origin.of(graph).stream()
            .flatMap(origin -> origin.tasks().stream())
            .filter(sets -> sets.data().link())
            .map(sets -> new Sight(sets, role, time, ignoresTimes))
            .findFirst()
            .orElse(this);
  }

  public Sight withTime(@Nullable TemporalOptions bound) {
    return new Sight(task, role, bound, false);
  }

  public Sight ignoringTimes() {
    return new Sight(task, role, null, true);
  }

  /** It also has the times that {@link Times#complete} adds. Each view is built once. */
  @Override
  public CscGraph graph(Graph graph) {
    CscGraph given = CscGraph.of(graph);
    CscGraph host = given.host();
    String name = time == null ? null : time.attribute();
    CscGraph timed = name == null ? host : Times.complete(host, name);
    TaskSets sets = task;
    CscGraph view =
        sets == null || !sets.data().link()
            ? timed
            : host.derived(
                new HiddenKey(sets, Optional.ofNullable(name)),
                CscGraph.class,
                () -> new HeldOutLinks(sets, timed, name).hide());
    if (view.equals(host)) {
      return given;
    }
    return host.equals(given)
        ? view
        : given.derived(new PlacedKey(view), CscGraph.class, () -> given.placed(view));
  }

  /** Refuses {@code work}, which cannot keep to each seed's past, if there is a time bound. */
  public void requireNoTimes(String work) {
    if (time != null) {
      throw Checks.refuse(
          "the seeds have times, and %s would follow later edges too; sample neighbours instead, or accept that with ItemSet.ignoringTimes() or --ignore-times",
          work);
    }
  }
}
