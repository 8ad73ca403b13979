package io.graphflux.live;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One change to a {@link LiveGraph}, under your own ids. Start with one of the static methods; each
 * setting returns a new update.
 *
 * @param type of the node or edge; null for the graph's only one
 * @param ids the node, or the source and the destination
 * @param values features and attributes by name; for an expiry, its time as {@code before}
 */
public record Update(
    Kind kind,
    @Nullable String type,
    List<String> ids,
    Map<String, List<Number>> values,
    @Nullable Place place)
    implements Message {
  static final String BEFORE = "before";

  /** What an update does. */
  public enum Kind {
    NODE,
    EDGE,
    REMOVAL,
    EXPIRY
  }

  /** Where a record is in one of your logs. */
  public record Place(String log, long offset) {
    @Override
    public String toString() {
      return "offset " + offset + " of \"" + log + "\"";
    }
  }

  public Update {
    ids = List.copyOf(ids);
    values = Map.copyOf(values);
    int needed = kind == Kind.EXPIRY ? 0 : kind == Kind.NODE ? 1 : 2;
    if (ids.size() != needed) {
      throw Checks.refuse("Update: there are %d ids; give %d", ids.size(), needed);
    }
  }

  /** Adds the node, or replaces those of its features that are given {@link #with} it. */
  public static Update node(String id) {
    return new Update(Kind.NODE, null, List.of(id), Map.of(), null);
  }

  /** Adds one directed edge, also beside others between the same nodes. */
  public static Update edge(String source, String destination) {
    return new Update(Kind.EDGE, null, List.of(source, destination), Map.of(), null);
  }

  /** Removes all edges of one type from the first node to the second. */
  public static Update removal(String source, String destination) {
    return new Update(Kind.REMOVAL, null, List.of(source, destination), Map.of(), null);
  }

  /**
   * Removes the edges of all types whose time is before this one, and refuses such from then on.
   */
  public static Update expiry(long before) {
    return new Update(Kind.EXPIRY, null, List.of(), Map.of(), null).with(BEFORE, before);
  }

  /** Names the node or edge type, on a graph that has several. */
  public Update ofType(String name) {
    return new Update(kind, name, ids, values, place);
  }

  /** Gives the row of a feature or an attribute. */
  public Update with(String name, float... row) {
    return with(name, IntStream.range(0, row.length).mapToObj(i -> row[i]).toList());
  }

  /** The same with whole numbers, such as a time. */
  public Update with(String name, long... row) {
    return with(name, LongStream.of(row).boxed().toList());
  }

  /** The same with any numbers. */
  public Update with(String name, List<? extends Number> row) {
    Map<String, List<Number>> all = new HashMap<>(values);
    if (all.put(name, List.copyOf(row)) != null) {
      throw Checks.refuse("Update: \"%s\" is given twice; give it once", name);
    }
    return new Update(kind, type, ids, all, place);
  }

  /**
   * Says where the update is in a log, such as a Kafka partition. Saving records the last of each.
   */
  public Update at(String log, long offset) {
    return new Update(kind, type, ids, values, new Place(log, offset));
  }

  @Override
  public String toString() {
    return "the "
        + kind.name().toLowerCase(Locale.ROOT)
        + ids.stream().map(id -> " \"" + Io.excerpt(id) + "\"").collect(Collectors.joining(" >"))
        + Checks.ofType(type == null ? "" : Io.excerpt(type))
        + (place == null ? "" : " at " + place);
  }
}
