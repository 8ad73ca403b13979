package io.graphflux.items;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.memory.Ids;
import io.graphflux.sampling.Temporal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes or links to train on, by type, with columns such as labels beside them. It is
 * immutable, safe on any thread, and owns no memory: its tensors must stay valid while it is used.
 */
public final class ItemSet {
  private final Map<String, Map<String, Tensor>> types;
  private final Visibility sight;

  private ItemSet(Map<String, Map<String, Tensor>> types, Visibility sight) {
    this.types = Ordered.copy(types);
    this.sight = sight;
  }

  /** Nodes of a graph without named types. */
  public static ItemSet of(int... nodes) {
    return builder().add("", Map.of("seeds", Tensor.of(nodes))).build();
  }

  /** The nodes 0 to {@code count - 1} of a graph without named types. */
  public static ItemSet range(int count) {
    return of(IntStream.range(0, Checks.atLeast("ItemSet.range", "count", count, 0)).toArray());
  }

  /** Starts a set with types, links or further columns. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * The node types of node items and the edge types of link items, in the order they were added.
   */
  public List<String> types() {
    return List.copyOf(types.keySet());
  }

  /** The items of all types. */
  public long size() {
    return types.keySet().stream().mapToLong(this::size).sum();
  }

  public long size(String type) {
    return column(type, "seeds").rows();
  }

  /** The columns of one type, by name. */
  public Map<String, Tensor> columns(String type) {
    return Checks.known("item type", type, types);
  }

  public Tensor column(String type, String name) {
    return Checks.known("column", name, columns(type));
  }

  /** A column of the only type. */
  public Tensor column(String name) {
    return column(Checks.only("item type", types()), name);
  }

  /** This set with a column of the only type, such as {@code labels}, added or replaced. */
  public ItemSet withColumn(String name, Tensor values) {
    String type = Checks.only("item type", types());
    return builder().add(type, Ordered.with(columns(type), name, values)).build().with(sight);
  }

  /** What these items may see: their task's, or else that of the data set that they are used on. */
  public Visibility visibility() {
    return sight;
  }

  /** These items with the visibility of others, such as the task's set that they are a part of. */
  public ItemSet with(Visibility visibility) {
    return new ItemSet(types, visibility);
  }

  /** These items under another time bound than the default. Null ignores times. */
  public ItemSet withTimes(@Nullable Temporal time) {
    return with(new Visibility(sight.source(), time, time == null));
  }

  /** These items, seeing the edges of all times. Held-out links stay hidden. */
  public ItemSet ignoringTimes() {
    return withTimes(null);
  }

  @Override
  public String toString() {
    return "ItemSet[" + size() + " items]";
  }

  /** Collects the items of each type. Not thread-safe. */
  public static final class Builder {
    private final Map<String, Map<String, Tensor>> types = new LinkedHashMap<>();

    private Builder() {}

    /**
     * Adds the items of one type, as host tensors with one row per item. The column {@code seeds}
     * is int32 or int64, with one column for nodes, or source and destination for links.
     */
    public Builder add(String type, Map<String, Tensor> columns) {
      Tensor seeds = columns.get("seeds");
      if (seeds == null || !Ids.canHold(seeds) || seeds.columns() < 1 || seeds.columns() > 2) {
        throw Checks.refuse(
            "ItemSet: the column \"seeds\"%s is %s; give int32 or int64, with one column for nodes"
                + " or two for links",
            Checks.ofType(type), seeds == null ? "missing" : seeds);
      }
      columns.forEach(
          (name, column) -> {
            if (column.rows() != seeds.rows() || !Device.cpu().canRead(column.device())) {
              throw Checks.refuse(
                  "ItemSet: the column \"%s\"%s is %s; give %d rows, one per seed, in host memory",
                  name, Checks.ofType(type), column, seeds.rows());
            }
          });
      // Sorted, because the order of Map.of changes from run to run.
      if (types.putIfAbsent(type, Ordered.copy(new TreeMap<>(columns))) != null) {
        throw Checks.refuse(
            "ItemSet: the type \"%s\" was added twice; join its items and add them once", type);
      }
      return this;
    }

    public ItemSet build() {
      return new ItemSet(types, new Visibility(null, null, false));
    }
  }
}
