package io.graphflux.importer;

import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The opened inputs, sorted by what they describe. Types are in the order of their names. */
final class Plan {
  /** The name of the feature that models learn from. */
  static final String FEATURE = "feat";

  /** A set of nodes: the ids in a table's first column, or if {@code mask} one flag a node. */
  record Members(Table table, boolean mask) {}

  /** A number of nodes that an input fixes, whose ids count up from {@code firstId}. */
  record Range(String origin, int count, int firstId) {}

  /** What is known of one node type. */
  static final class Nodes {
    @Nullable Range range;
    @Nullable Table table;
    @Nullable Source labels;
    @Nullable Table times;
    final Map<String, Source> features = new LinkedHashMap<>();

    /** By 0, 1 and 2 for training, validation and test. */
    final Map<Integer, Members> sets = new TreeMap<>();

    /** Whether its tables are known to have no ids, but one row a node. */
    boolean positional;
  }

  /** The edges of one type, or of one for each value of a relation column. */
  record Edges(EdgeType type, Table table) {
    boolean isUntyped() {
      return type.equals(EdgeType.UNTYPED);
    }
  }

  /**
   * A task about the graphs of a collection.
   *
   * @param ranges has a graph's number as {@code node}, its first node as {@code base}, and its
   *     {@code size}
   * @param sets by part, the numbers of its graphs
   */
  record Graphs(
      String ranges,
      long count,
      Table labels,
      NodeLabels.Meaning meaning,
      Map<Integer, Table> sets) {}

  final List<Graphs> graphs = new ArrayList<>();
  final Map<String, Nodes> nodes = new TreeMap<>();
  final List<Edges> edges = new ArrayList<>();

  Nodes nodes(String type) {
    return nodes.computeIfAbsent(type, _ -> new Nodes());
  }

  void add(EdgeType type, Table table) {
    nodes.putIfAbsent(type.source(), new Nodes());
    nodes.putIfAbsent(type.destination(), new Nodes());
    edges.add(new Edges(type, table));
  }

  /**
   * A matrix's entry (i, j) is an edge from i to j, with its value as the weight unless all are 1.
   */
  void add(EdgeType given, Source.Sparse matrix) {
    boolean oblong = given.equals(EdgeType.UNTYPED) && matrix.rows() != matrix.columns();
    EdgeType type = oblong ? EdgeType.of("row:entry:column") : given;
    fix(type.source(), matrix.origin(), matrix.rows(), matrix.firstId());
    fix(type.destination(), matrix.origin(), matrix.columns(), matrix.firstId());
    Table entries = matrix.entries();
    add(type, entries.with(entries.columns().subList(0, entries.count("c2 <> 1") > 0 ? 3 : 2)));
  }

  /** Says how many nodes a type has, whose ids count up from {@code firstId}. */
  void fix(String type, String origin, long count, int firstId) {
    Range range = new Range(origin, NodeSet.checkedCount(origin, count), firstId);
    Range known = nodes(type).range;
    if (known != null && (known.count() != range.count() || known.firstId() != range.firstId())) {
      throw Checks.refuse(
          "for the nodes%s, %s has %d from %d on, but %s has %d from %d on; make them agree, or give them different types",
          Checks.ofType(type), known.origin, known.count, known.firstId, origin, count, firstId);
    }
    nodes(type).range = range;
  }

  List<Table> tables() {
    List<Table> tables = new ArrayList<>(edges.stream().map(Edges::table).toList());
    for (Nodes type : nodes.values()) {
      Stream.concat(Stream.of(type.table, type.labels), type.features.values().stream())
          .filter(Table.class::isInstance)
          .forEach(table -> tables.add((Table) table));
    }
    return tables;
  }
}
