package io.graphflux.internal.visibility;

import static java.util.Objects.requireNonNull;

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
import io.graphflux.sampling.Temporal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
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

  /** What a batch may see of {@code graph}. */
  public static Sight of(Batch batch, Graph graph) {
    Sight given = (Sight) ((ItemSet) Trail.of(batch).source()).visibility();
    return given.completed(batch.itemTypes(), BaseBatch.of(batch).core()::columns, graph);
  }

  public static Sight of(ItemSet items, Graph graph) {
    return ((Sight) items.visibility()).completed(items.types(), items::columns, graph);
  }

  /** Links from no task get the data set's first link task, and a column of times is obeyed. */
  private Sight completed(
      List<String> types, Function<String, Map<String, Tensor>> columns, Graph graph) {
    Sight sight = this;
    for (String type : types) {
      Map<String, Tensor> own = columns.apply(type);
      if (sight.task == null && requireNonNull(own.get("seeds")).columns() == 2) {
        sight = sight.forLinksOf(graph);
      }
      if (sight.time == null && !ignoresTimes) {
        sight = sight.before(Times.attributeFor(own::containsKey, graph));
      }
    }
    return sight;
  }

  /** This sight, with a link task if it has no task and the graph's data set has one. */
  public Sight forLinksOf(Graph graph) {
    Stream<TaskSets> tasks = Origin.of(graph).map(Origin::tasks).orElse(List.of()).stream();
    TaskSets own = task != null ? task : tasks.filter(TaskSets::isLink).findFirst().orElse(null);
    return new Sight(own, role, time, ignoresTimes);
  }

  public Sight withTime(@Nullable TemporalOptions bound) {
    return new Sight(task, role, bound, false);
  }

  Sight before(Optional<String> attribute) {
    return withTime((TemporalOptions) attribute.map(Temporal::before).orElse(null));
  }

  public Sight ignoringTimes() {
    return new Sight(task, role, null, true);
  }

  /** It also has the times that {@link Times#of} adds. Each view is built once. */
  @Override
  public CscGraph graph(Graph graph) {
    CscGraph given = CscGraph.of(graph);
    CscGraph host = given.host();
    Times times = Times.of(host, time);
    HeldOutLinks hidden = task != null && task.isLink() ? new HeldOutLinks(task, times) : null;
    CscGraph view =
        hidden == null ? times.graph() : host.derived(hidden, CscGraph.class, hidden::hide);
    if (view.equals(host)) {
      return given;
    }
    return host.equals(given)
        ? view
        : given.derived(view, CscGraph.class, () -> given.placed(view));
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
