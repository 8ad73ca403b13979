package io.graphflux.internal.cpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.kernels.CompactionKernels;
import io.graphflux.internal.kernels.Draw;
import io.graphflux.internal.kernels.Nodes;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each tuned kernel against its plain twin. */
class TunedKernelsTest {
  @Test
  void theTunedSamplersPickWhatThePlainOnePicks() {
    NeighborSampler plain = new NeighborSampler(null);
    List<NeighborSampler> tuned =
        List.of(
            new NeighborSampler(new LaborChooser()), new NeighborSampler(new VectorLaborChooser()));
    for (int seed = 0; seed < 150; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      // Few sources give parallel edges, whose LABOR numbers tie.
      int sources = random.nextBoolean() ? 20 : 100_000;
      int edges = random.nextInt(1, 6000);
      int[] destinations = random.ints(edges, 1, 400).map(value -> 400 / value % 20).toArray();
      Adjacency graph =
          CscGraph.of(Graph.of(sources, random.ints(edges, 0, sources).toArray(), destinations))
              .adjacency("");
      Draw.Method method =
          seed % 4 == 0
              ? new Draw.Independent(random.nextLong(), true)
              : new Draw.Labor(
                  random.nextLong(),
                  random.nextLong(),
                  random.nextLong(),
                  seed % 2 == 0 ? 0 : random.nextInt());
      Draw draw =
          new Draw(
              random.nextInt(1, random.nextBoolean() ? 12 : 300), false, method, Draw.Filter.NONE);
      Nodes nodes = new Nodes(Tensor.of(IntStream.range(0, 20).toArray()), null);
      try (TensorLease lease = new TensorLease()) {
        long[] expected = plain.sample(graph, nodes, draw, null, lease).positions().toLongArray();
        for (NeighborSampler sampler : tuned) {
          assertThat(sampler.sample(graph, nodes, draw, null, lease).positions().toLongArray())
              .as("seed %d", seed)
              .isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void aBlockOfNodesDrawsWhatEachWouldAlone() {
    Chooser plain = new Chooser();
    FloydBlock block = new FloydBlock();
    SplittableRandom random = new SplittableRandom(1);
    int nodes = 2500;
    for (int fanout : new int[] {1, 2, 10, 25, FloydBlock.MAX_FANOUT}) {
      long[] expected = new long[nodes * fanout];
      long[] actual = new long[expected.length];
      int[] picks = new int[fanout];
      for (int node = 0; node < nodes; node++) {
        long key = random.nextLong();
        long start = random.nextLong(1L << 40);
        int spare = 1 + random.nextInt(1 << random.nextInt(26));
        plain.floyd(key, fanout + spare, fanout, picks);
        for (int j = 0; j < fanout; j++) {
          expected[node * fanout + j] = start + picks[j];
        }
        if (block.add(key, start, spare, node * fanout)) {
          block.drain(fanout, MemorySegment.ofArray(actual));
        }
      }
      block.drain(fanout, MemorySegment.ofArray(actual));
      assertThat(actual).as("fanout %d", fanout).isEqualTo(expected);
    }
  }

  @Test
  void theVectorGatherCopiesRowsOfEveryWidthAndNothingElse() {
    SplittableRandom random = new SplittableRandom(2);
    byte[] table = new byte[20 * 1100];
    random.nextBytes(table);
    MemorySegment rows = MemorySegment.ofArray(table);
    int tried = 0;
    for (int width = 1; width <= 1100; width++) {
      int[] ids = random.ints(width % 100 == 0 ? 1200 : 5, 0, 20).toArray();
      byte[] expected = new byte[(ids.length + 1) * width];
      MemorySegment out = MemorySegment.ofArray(new byte[expected.length]);
      if (VectorGather.suits(rows, width, out)) {
        for (int i = 0; i < ids.length; i++) {
          System.arraycopy(table, ids[i] * width, expected, i * width, width);
        }
        VectorGather.gather(rows, width, MemorySegment.ofArray(ids), ids.length, out);
        assertThat(out.mismatch(MemorySegment.ofArray(expected)))
            .as("width %d", width)
            .isEqualTo(-1);
        tried++;
      }
    }
    assertThat(tried).isGreaterThan(200);
  }

  @Test
  void theVectorGatherRefusesAnIdOutsideTheTable() {
    MemorySegment table = MemorySegment.ofArray(new byte[3 * 100]);
    MemorySegment out = MemorySegment.ofArray(new byte[100]);
    for (int id : new int[] {-1, 3, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
      assertThatThrownBy(
              () -> VectorGather.gather(table, 100, MemorySegment.ofArray(new int[] {id}), 1, out))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
  }

  @Test
  void theBitmapNumbersNodesAsASortedSetWould() {
    BitmapCompactor compactor = new BitmapCompactor();
    for (int seed = 0; seed < 200; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      int nodeCount = 1 + random.nextInt(1 << random.nextInt(1, 22));
      int[] known = random.ints(random.nextInt(40), 0, nodeCount).toArray();
      int[] candidates = random.ints(random.nextInt(300), 0, nodeCount).toArray();
      List<Integer> expected =
          Stream.concat(
                  IntStream.of(known).boxed(),
                  IntStream.of(candidates)
                      .filter(id -> IntStream.of(known).noneMatch(old -> old == id))
                      .sorted()
                      .distinct()
                      .boxed())
              .toList();
      try (TensorLease lease = new TensorLease()) {
        CompactionKernels.Compacted result =
            compactor.compact(
                Tensor.of(known),
                List.of(new Nodes(Tensor.of(candidates), null)),
                nodeCount,
                lease);
        assertThat(Pipelines.ints(result.nodes().ids())).isEqualTo(expected);
        assertThat(result.rows().getFirst().toIntArray())
            .isEqualTo(IntStream.of(candidates).map(expected::indexOf).toArray());
      }
    }
  }
}
