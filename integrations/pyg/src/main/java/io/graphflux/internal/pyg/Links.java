package io.graphflux.internal.pyg;

import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.graph.EdgeType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A batch's links, and how PyG turns their ends into seed nodes.
 *
 * @param links the positives, and then the negatives
 */
record Links(List<Link> links, int positives) {
  /** The column that gives each seed node the place of its positive link. */
  static final String OWNER = "link";

  /** {@code owner} is the place of a positive: its own, or the one that it was drawn for. */
  record Link(int source, int destination, int owner, int row, long time) {}

  private record End(String type, int node, Link link) {}

  /** Those of a batch, with any that {@code sampleNegatives} added. */
  static Links of(SeedBatch batch) {
    Set<String> names = batch.columnNames(batch.itemTypes().getFirst());
    int[] ends = batch.seeds().toIntArray();
    int[] rows = batch.column("input_id").toIntArray();
    int[] owners = names.contains("indexes") ? batch.column("indexes").toIntArray() : null;
    long[] times = names.contains("timestamp") ? batch.column("timestamp").toLongArray() : null;
    List<Link> links = new ArrayList<>();
    int positives = 0;
    for (int i = 0; i < rows.length; i++) {
      int owner = owners == null ? i : owners[i];
      links.add(
          new Link(ends[2 * i], ends[2 * i + 1], owner, rows[i], times == null ? 0 : times[i]));
      positives += owner == i ? 1 : 0;
    }
    return new Links(links, positives);
  }

  /** With the negatives in PyG's order: one for each positive, then another for each. */
  Links withNegatives(LinkOptions options, RandomGenerator random) {
    if (options.candidates().isEmpty()) {
      return options.triplet() ? inRounds((int) options.amount()) : this;
    }
    List<Link> all = new ArrayList<>(links);
    for (int i = 0; i < Math.ceil(positives * options.amount()); i++) {
      Link link = links.get(i % positives);
      int source =
          options.triplet() ? link.source : options.candidates().getFirst().draw(random, link.time);
      int destination = options.candidates().getLast().draw(random, link.time);
      all.add(new Link(source, destination, link.owner, link.row, link.time));
    }
    return new Links(all, positives);
  }

  /** A link with too few negatives repeats them, and one with none makes no triplet. */
  private Links inRounds(int rounds) {
    Map<Integer, List<Link>> negatives =
        links.stream()
            .skip(positives)
            .collect(Collectors.groupingBy(Link::owner, TreeMap::new, Collectors.toList()));
    List<Link> all = new ArrayList<>();
    for (int round = -1; round < rounds; round++) {
      int owner = 0;
      for (List<Link> own : negatives.values()) {
        Link link = round < 0 ? links.get(own.getFirst().owner) : own.get(round % own.size());
        all.add(new Link(link.source, link.destination, owner++, link.row, link.time));
      }
    }
    return new Links(all, negatives.size());
  }

  /**
   * The batch with the ends as its items: all of them if each gets a subgraph, and otherwise the
   * distinct ones in order. The parcel is told each end's place among those of its type.
   */
  SeedBatch asNodes(SeedBatch batch, EdgeType type, boolean triplet, boolean apart, Parcel parcel) {
    List<Link> sourced = triplet ? links.subList(0, positives) : links;
    List<End> ends = new ArrayList<>();
    sourced.forEach(link -> ends.add(new End(type.source(), link.source, link)));
    links.forEach(link -> ends.add(new End(type.destination(), link.destination, link)));
    String own = batch.itemTypes().getFirst();
    boolean timed = batch.columnNames(own).contains("timestamp");
    Map<String, Tensor> none = new LinkedHashMap<>();
    batch.columnNames(own).forEach(name -> none.put(name, batch.column(name).slice(0, 0)));
    SeedBatch nodes = batch.withItems(own, none);
    LongStream.Builder places = LongStream.builder();
    for (String kind : Stream.of(type.source(), type.destination()).distinct().toList()) {
      List<End> some = ends.stream().filter(end -> end.type.equals(kind)).toList();
      IntStream given = some.stream().mapToInt(End::node);
      int[] seeds = (apart ? given : given.sorted().distinct()).toArray();
      for (int i = 0; i < some.size(); i++) {
        places.add(apart ? i : Arrays.binarySearch(seeds, some.get(i).node));
      }
      Map<String, Tensor> columns = new LinkedHashMap<>(Map.of("seeds", Tensor.of(seeds)));
      if (apart) {
        columns.put(OWNER, longs(some, end -> end.link.owner));
      }
      if (timed) {
        columns.put("timestamp", longs(some, end -> end.link.time));
      }
      nodes = nodes.withItems(kind, columns);
    }
    parcel.addSeeds("ends", Tensor.ofLongs(places.build().toArray()));
    parcel.addSeeds("input_id", longs(links.subList(0, positives), Link::row));
    if (timed) {
      parcel.addSeeds("seed_time", longs(sourced, Link::time));
    }
    return nodes;
  }

  private static <T> Tensor longs(List<T> items, ToLongFunction<T> value) {
    return Tensor.ofLongs(items.stream().mapToLong(value).toArray());
  }
}
