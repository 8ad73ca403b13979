package io.graphflux.internal.visibility;

import static java.util.Objects.requireNonNull;

import io.graphflux.batch.Batch;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.Graph;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.Trail;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Visibility;
import io.graphflux.sampling.Temporal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Visibility}, with what it left open decided.
 *
 * @param task whose held-out links are hidden
 * @param time null if the items see all times, or leave that to their task and columns
 */
public record Sight(
    @Nullable TaskSets task, Role role, @Nullable Temporal time, boolean ignoresTimes)
    implements Visibility.Source {
  /** Which of a task's sets the items are from. */
  public enum Role {
    TRAINING,
    HELD_OUT,
    UNKNOWN
  }

  /** That of items that a user put together. */
  public static final Sight OWN = new Sight(null, Role.UNKNOWN, null, false);

  /** As the items state it, before any graph is known. */
  public static Sight stated(ItemSet items) {
    Visibility given = items.visibility();
    return given.source() instanceof Sight set
        ? new Sight(set.task, set.role, given.time(), given.ignoresTimes())
        : new Sight(
            null,
            given.source() == null ? Role.UNKNOWN : Role.TRAINING,
            given.time(),
            given.ignoresTimes());
  }

  /** What a batch may see of {@code graph}. A {@code time} replaces that of its items. */
  public static Sight of(Batch batch, Graph graph, @Nullable Temporal time) {
    Sight given = stated((ItemSet) Trail.of(batch).source());
    return (time == null ? given : given.withTime(time))
        .completed(batch.itemTypes(), BaseBatch.of(batch).core()::columns, graph);
  }

  public static Sight of(ItemSet items, Graph graph) {
    Optional.ofNullable(stated(items).task).ifPresent(TaskSets::requireNodesOrLinks);
    return stated(items).completed(items.types(), items::columns, graph);
  }

  /** What a batch's newest layer was drawn under. */
  public static Sight under(Batch batch) {
    return Trail.of(batch).sight() instanceof Sight sight
        ? sight
        : stated((ItemSet) Trail.of(batch).source());
  }

  /**
   * Items from no task get the data set's first task of their kind, and nodes else its first. Then
   * they obey their task's times, or a column's. Links bring their own, having no attributes.
   */
  private Sight completed(
      List<String> types, Function<String, Map<String, Tensor>> columns, Graph graph) {
    List<Map<String, Tensor>> all = types.stream().map(columns).toList();
    boolean links = all.stream().anyMatch(own -> requireNonNull(own.get("seeds")).columns() == 2);
    Sight sight = (links ? this : forTask(graph, false)).forTask(graph, true);
    if (time != null || ignoresTimes) {
      return sight;
    }
    TaskSets own = sight.task;
    Temporal bound = own == null || (own.isLink() && (!links || task == null)) ? null : own.time();
    List<String> names =
        all.stream().flatMap(items -> TimeNames.ofItems(items, graph)).distinct().toList();
    return sight.withTime(bound != null ? bound : TimeNames.bound(names, graph));
  }

  /** This sight, with the data set's first link or node task if its items are from none. */
  public Sight forTask(Graph graph, boolean link) {
    if (task != null || role != Role.UNKNOWN) {
      return this;
    }
    TaskSets first =
        Origin.tasksOf(graph).filter(own -> own.isLink() == link).findFirst().orElse(null);
    return new Sight(first, role, time, ignoresTimes);
  }

  public Sight withTime(@Nullable Temporal bound) {
    return new Sight(task, role, bound, false);
  }

  public Sight ignoringTimes() {
    return new Sight(task, role, null, true);
  }

  @Override
  public Graph withoutHeldOutLinks(Graph graph, @Nullable Temporal bound) {
    return withTime(bound).graph(graph);
  }

  /** It also has the times that {@link Times#of} adds. Each view is built once. */
  public CscGraph graph(Graph graph) {
    CscGraph given = CscGraph.of(graph);
    CscGraph host = given.host();
    Times times = Times.of(host, time);
    CscGraph view =
        task == null || !task.isLink()
            ? times.graph()
            : host.derived(
                List.of(task, times), CscGraph.class, () -> new HeldOutLinks(task, times).hide());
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
