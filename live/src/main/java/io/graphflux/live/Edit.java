package io.graphflux.live;

import static java.util.Objects.requireNonNull;

import io.graphflux.dataset.StreamPosition;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.FeatureKey;
import io.graphflux.files.Io;
import io.graphflux.graph.EdgeType;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Makes the next version of one update. All is checked before anything is written. */
final class Edit {
  private static final int MOST_NODES = Integer.MAX_VALUE - 16;
  private static final int MOST_ID_CHARACTERS = 4096;

  /** From here on times are Unix times, and one that is twice as great is decades ahead. */
  private static final long UNIX = 100_000_000;

  private final Version old;
  private final Shape shape;
  private final Update update;
  private final Map<String, LiveIds> ids;
  private final long age;
  private final long number;
  private int[] nodeCounts;
  private long[] edgeCounts;
  private Map<FeatureKey, Tensor> attributes;
  private long latest;
  private long expiredBefore;
  private long bytes = ChangeLog.BYTES;

  /** {@code age} is that at which edges expire, or {@code Long.MAX_VALUE}. */
  Edit(Version old, Update update, Map<String, LiveIds> ids, long age) {
    this.old = old;
    this.update = update;
    this.ids = ids;
    this.age = age;
    shape = old.shape;
    number = old.number() + 1;
    nodeCounts = old.nodeCounts;
    edgeCounts = old.edgeCounts;
    attributes = old.nodeAttributes;
    latest = old.position.latestTime();
    expiredBefore = old.position.expiredBefore();
  }

  /** The position, once the edges that are too old at its latest time have expired. */
  static StreamPosition aged(StreamPosition at, long age) {
    boolean never = age == Long.MAX_VALUE || at.latestTime() < Long.MIN_VALUE + age;
    return never || at.latestTime() - age <= at.expiredBefore()
        ? at
        : new StreamPosition(at.updates(), at.offsets(), at.latestTime(), at.latestTime() - age);
  }

  Versions.Change apply() {
    Update.Place place = update.place();
    if (place != null && !isAhead(place)) {
      throw Checks.refuse(
          "the graph is past this offset; replay the log from %d", nextOffset(place));
    }
    switch (update.kind()) {
      case NODE -> node(typeAmong("node type", shape.nodeTypes));
      case EDGE -> edge(typeAmong("edge type", shape.edgeNames));
      case REMOVAL -> remove(typeAmong("edge type", shape.edgeNames));
      case EXPIRY -> expire();
    }
    StreamPosition at = aged(new StreamPosition(number, offsets(), latest, expiredBefore), age);
    return new Versions.Change(
        new Version(shape, old.generation, at, nodeCounts, edgeCounts, attributes), bytes);
  }

  /** The same graph, further on in the update's log. */
  Versions.Change passOver() {
    return new Versions.Change(
        old.at(new StreamPosition(old.number(), offsets(), latest, expiredBefore)), 0);
  }

  private long nextOffset(Update.Place place) {
    return old.position.offsets().getOrDefault(place.log(), 0L);
  }

  private boolean isAhead(Update.Place place) {
    return place.offset() >= nextOffset(place) && place.offset() < Long.MAX_VALUE;
  }

  private Map<String, Long> offsets() {
    Update.Place place = update.place();
    if (place == null || !isAhead(place)) {
      return old.position.offsets();
    }
    Map<String, Long> offsets = new HashMap<>(old.position.offsets());
    offsets.put(place.log(), place.offset() + 1);
    return offsets;
  }

  private void node(String type) {
    String id = update.ids().getFirst();
    int count = old.nodeCount(type);
    int found = idsOf(type).find(id, count);
    int node = found < 0 ? count : found;
    if (found < 0) {
      requireRoomFor(id, count);
      idsOf(type).requireOwnSpelling(id);
    }
    List<Column> columns = shape.ofNodes(type);
    List<@Nullable MemorySegment> rows = rows(columns, found < 0);
    latest = Math.max(latest, timeIn(columns, rows));
    for (int i = 0; i < columns.size(); i++) {
      MemorySegment row = rows.get(i);
      if (row != null) {
        setAttribute(columns.get(i), node, count, row);
        old.table(columns.get(i)).setNode(node, number, row);
        bytes += ChangeLog.BYTES + row.byteSize();
      }
    }
    if (found < 0) {
      idsOf(type).add(id, node);
      nodeCounts = nodeCounts.clone();
      nodeCounts[shape.nodeTypes.indexOf(type)]++;
    }
  }

  private static void requireRoomFor(String id, int count) {
    if (id.isEmpty()
        || id.length() > MOST_ID_CHARACTERS
        || !StandardCharsets.UTF_8.newEncoder().canEncode(id)) {
      throw Checks.refuse(
          "the id cannot be stored; give 1 to %d characters of Unicode", MOST_ID_CHARACTERS);
    }
    if (count == MOST_NODES) {
      throw Checks.refuse("a type has at most %d nodes; use several types", MOST_NODES);
    }
  }

  /** Samplers need one tensor, so a changed value costs a copy of it, as its growth does. */
  private void setAttribute(Column column, int node, int count, MemorySegment row) {
    if (!column.sampled()) {
      return;
    }
    Tensor table = requireNonNull(attributes.get(column.key()));
    if (node < count && table.slice(node, 1).segment().mismatch(row) < 0) {
      return;
    }
    if (node < count || node == table.rows()) {
      Tensor copy = Tensor.zeros(table.dataType(), count + count / 8L + 16, 1);
      copy.write(0, table.slice(0, count).segment());
      table = copy;
      attributes = new HashMap<>(attributes);
      attributes.put(column.key(), table);
    }
    table.write(node, row);
  }

  private void edge(String name) {
    int type = shape.edgeNames.indexOf(name);
    EdgeType ends = shape.edgeTypes.get(type);
    int source = end(0, ends.source());
    int destination = end(1, ends.destination());
    List<Column> columns = shape.ofEdges(name);
    List<@Nullable MemorySegment> rows = rows(columns, true);
    long time = timeIn(columns, rows);
    if (time < expiredBefore && shape.time(columns) != null) {
      throw Checks.refuse(
          "its time is %d, and edges before %d have expired; leave it out", time, expiredBefore);
    }
    for (int i = 0; i < columns.size(); i++) {
      old.table(columns.get(i)).addEdge(requireNonNull(rows.get(i)));
      bytes += columns.get(i).rowBytes();
    }
    edgeCounts = edgeCounts.clone();
    old.generation.edges.get(type).log().add(destination, number, source, edgeCounts[type]++, time);
    latest = Math.max(latest, time);
  }

  private void remove(String type) {
    EdgeType ends = shape.edgeTypes.get(shape.edgeNames.indexOf(type));
    int source = end(0, ends.source());
    int destination = end(1, ends.destination());
    if (!update.values().isEmpty()) {
      throw Checks.refuse("it takes all edges between the nodes; leave out its values");
    }
    if (!old.rows(type).has(destination, source)) {
      throw Checks.refuse("there is no such edge from the first node to the second; leave it out");
    }
    old.edges(type).log().add(destination, number, source, RowReader.REMOVAL, 0);
  }

  private void expire() {
    shape.requireTimedEdges();
    List<Number> given = update.values().getOrDefault(Update.BEFORE, List.of());
    OptionalLong before = given.size() == 1 ? Values.whole(given.getFirst()) : OptionalLong.empty();
    if (before.isEmpty() || update.values().size() > 1 || update.type() != null) {
      throw Checks.refuse("it holds for all types; give it one whole time, and nothing else");
    }
    expiredBefore = Math.max(expiredBefore, inOwnUnit(before.getAsLong(), latest));
  }

  /** By column, the row to write; or null to keep that of a node which is not new. */
  private List<@Nullable MemorySegment> rows(List<Column> columns, boolean isNew) {
    for (String name : update.values().keySet()) {
      if (columns.stream().noneMatch(column -> column.key().name().equals(name))) {
        List<String> known = columns.stream().map(own -> own.key().name()).distinct().toList();
        throw Checks.unknown("feature or attribute", Io.excerpt(name), known);
      }
    }
    List<@Nullable MemorySegment> rows = new ArrayList<>(columns.size());
    for (Column column : columns) {
      String name = column.key().name();
      List<Number> values = update.values().get(name);
      if (values == null && isNew && !column.optional()) {
        throw Checks.refuse("it has no \"%s\"; give that too", name);
      }
      rows.add(values != null ? column.encode(values) : isNew ? column.missing() : null);
      if (values != null && shape.isWeight(column) && values.getFirst().doubleValue() < 0) {
        throw Checks.refuse("\"%s\" is %s; give a weight of 0 or more", name, values.getFirst());
      }
    }
    return rows;
  }

  /** {@code Long.MIN_VALUE} if the rows have no time. */
  private long timeIn(List<Column> columns, List<@Nullable MemorySegment> rows) {
    Column column = shape.time(columns);
    MemorySegment row = column == null ? null : rows.get(columns.indexOf(column));
    return column == null || row == null
        ? Long.MIN_VALUE
        : inOwnUnit(Values.getLong(row, column.base().dataType(), 0), latest);
  }

  /** One time in milliseconds among seconds would expire every edge, for good. */
  static long inOwnUnit(long time, long latest) {
    boolean coarser = false;
    for (long scaled = latest / 1000; scaled >= UNIX; scaled /= 1000) {
      coarser |= time > scaled / 2 && time / 2 < scaled;
    }
    if (coarser || (latest >= UNIX && time / 2 > latest)) {
      throw Checks.refuse(
          "its time is %d, and the graph's latest is %d; give it in the same unit", time, latest);
    }
    return time;
  }

  private int end(int which, String type) {
    return idsOf(type).nodeOf(update.ids().get(which), old.nodeCount(type));
  }

  private LiveIds idsOf(String type) {
    return requireNonNull(ids.get(type));
  }

  private String typeAmong(String what, List<String> types) {
    Checks.requireKnown(what, update.type(), types);
    return update.type() == null ? Checks.only(what, types) : update.type();
  }
}
