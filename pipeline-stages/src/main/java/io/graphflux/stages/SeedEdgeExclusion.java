package io.graphflux.stages;

import io.graphflux.batch.SeedBatch;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.batch.BaseBatch;
import io.graphflux.internal.batch.BatchCore;
import io.graphflux.internal.batch.Seeded;
import io.graphflux.internal.batch.Uploads;
import io.graphflux.internal.visibility.HostSeeds;
import io.graphflux.internal.visibility.Mirrors;
import io.graphflux.sampling.ReverseEdges;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Records a batch's seed links, and their reverses, as edges that no layer may sample. */
record SeedEdgeExclusion(Graph graph, ReverseEdges reverses)
    implements Function<SeedBatch, SeedBatch> {
  SeedEdgeExclusion {
    List<String> known = graph.edgeTypes().stream().map(EdgeType::name).toList();
    for (String type : reverses.pairs().keySet()) {
      Checks.requireKnown("edge type for excludeSeedEdges named", type, known);
    }
  }

  @Override
  public SeedBatch apply(SeedBatch batch) {
    BatchCore core = BaseBatch.of(batch).core();
    Map<String, LongStream> keys = new LinkedHashMap<>();
    core.excluded()
        .forEach(
            (type, earlier) ->
                keys.put(type, LongStream.of(core.lease().onHost(earlier).toLongArray())));
    for (HostSeeds links : HostSeeds.links(HostSeeds.of(batch, graph.snapshot(batch.lease())))) {
      int[] sources = links.column(0, core.lease()).toIntArray();
      int[] destinations = links.column(1, core.lease()).toIntArray();
      keys.merge(links.itemType(), keys(sources, destinations), LongStream::concat);
      reversesOf(links.itemType())
          .forEach(type -> keys.merge(type, keys(destinations, sources), LongStream::concat));
    }
    Uploads uploads = Uploads.into(batch);
    return new Seeded(
        core.then("excludeSeedEdges")
            .withExcluded(
                Ordered.mapValues(
                    keys, edges -> uploads.longs(sortedDistinct(edges.toArray()), 1))));
  }

  private List<String> reversesOf(String edgeType) {
    String named = reverses.pairs().get(edgeType);
    if (named != null) {
      return List.of(named);
    }
    return reverses.withinType() ? Mirrors.of(graph, edgeType) : List.of();
  }

  private static LongStream keys(int[] from, int[] to) {
    return IntStream.range(0, from.length).mapToLong(i -> (long) to[i] << 32 | from[i]);
  }

  private static long[] sortedDistinct(long[] keys) {
    Arrays.sort(keys);
    return IntStream.range(0, keys.length)
        .filter(i -> i == 0 || keys[i] != keys[i - 1])
        .mapToLong(i -> keys[i])
        .toArray();
  }
}
