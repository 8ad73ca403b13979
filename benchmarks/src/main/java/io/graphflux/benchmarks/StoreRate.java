package io.graphflux.benchmarks;

import io.graphflux.batch.SampledBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.graph.EdgeRequest;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphStore;
import io.graphflux.graph.Neighbors;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Batches;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.DoubleSupplier;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * Prints the median rates of sampling from a graph store, in alternating windows: one that answers
 * at once beside the loaded graph, and one that answers after 5 ms with and without a prefetch.
 *
 * <p>Argument: the folder of an untyped data set.
 */
final class StoreRate {
  private static final int WARM_WINDOWS = 3;
  private static final int WINDOWS = 7;
  private static final int BATCHES = 200;

  /** The edges on the heap, as a cache in front of a server would have them. */
  private record Delayed(int[] starts, int[] sources, Duration delay) implements GraphStore {
    @Override
    public int nodeCount(String nodeType) {
      return starts.length - 1;
    }

    @Override
    public long edgeCount(String edgeType) {
      return sources.length;
    }

    @Override
    public void inEdges(List<EdgeRequest> requests) {
      LockSupport.parkNanos(delay.toNanos());
      EdgeRequest request = requests.getFirst();
      for (int node : request.nodes()) {
        for (int at = starts[node]; at < starts[node + 1]; at++) {
          request.add(sources[at], node, at);
        }
      }
    }
  }

  private StoreRate() {}

  static void main(String[] args) {
    try (Dataset data = Dataset.open(Path.of(args[0]))) {
      int[] starts = new int[(int) data.graph().nodeCount() + 1];
      int[] sources = new int[Math.toIntExact(data.graph().edgeCount())];
      for (int node = 0; node + 1 < starts.length; node++) {
        Neighbors edges = data.graph().inEdges(node);
        starts[node + 1] = starts[node] + edges.count();
        for (int edge = 0; edge < edges.count(); edge++) {
          sources[starts[node] + edge] = edges.source(edge);
        }
      }
      Graph quick = Graph.of(new Delayed(starts, sources, Duration.ZERO));
      Graph slow = Graph.of(new Delayed(starts, sources, Duration.ofMillis(5)));
      ItemSet items = data.task().train();
      for (int size : new int[] {16, 64, 1024}) {
        compare(
            "batch " + size + ", loaded and at once",
            () -> rate(items, data.graph(), size, 8),
            () -> rate(items, quick, size, 8));
        compare(
            "batch " + size + ", 5 ms without and with prefetch(8)",
            () -> rate(items, slow, size, 0),
            () -> rate(items, slow, size, 8));
      }
    }
  }

  private static void compare(String name, DoubleSupplier first, DoubleSupplier second) {
    double[][] rates = new double[2][WINDOWS];
    for (int window = -WARM_WINDOWS; window < WINDOWS; window++) {
      rates[0][Math.max(0, window)] = first.getAsDouble();
      rates[1][Math.max(0, window)] = second.getAsDouble();
    }
    Stream.of(rates).forEach(Arrays::sort);
    double one = rates[0][WINDOWS / 2];
    double other = rates[1][WINDOWS / 2];
    System.out.printf("%s: %.1f and %.1f batches/s: %.2f%n", name, one, other, other / one);
  }

  private static double rate(ItemSet items, Graph graph, int size, int depth) {
    int count = size > 256 ? BATCHES / 5 : BATCHES;
    Flux<SampledBatch> batches =
        Items.of(items)
            .shuffle(0)
            .batches(size)
            .dropLast()
            .epochs(0, count)
            .take(count)
            .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(10, 10)));
    long start = System.nanoTime();
    Batches.consume(depth == 0 ? batches : batches.transform(Stages.prefetch(depth)), _ -> {})
        .block();
    return count * 1e9 / (double) (System.nanoTime() - start);
  }
}
