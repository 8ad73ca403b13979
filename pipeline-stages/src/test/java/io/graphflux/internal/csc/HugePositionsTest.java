package io.graphflux.internal.csc;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.SampledBatch;
import io.graphflux.device.Tensor;
import io.graphflux.graph.Graph;
import io.graphflux.internal.graph.CscGraph;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.sampling.Fanouts;
import io.graphflux.stages.Stages;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A sparse file stands in for the 2^31 edges that come before the ones of interest. */
class HugePositionsTest {
  private static final long BEFORE = (1L << 31) + 5;

  @TempDir Path folder;

  @Test
  void aBucketPastTwoToThe31IsSortedAndSampled() throws IOException {
    CscLayout layout = new CscLayout(5, BEFORE + 3);
    try (TensorLease lease = new TensorLease();
        FileChannel file =
            FileChannel.open(
                folder.resolve("csc"),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE)) {
      SectionIo io = new SectionIo(file, lease.arena());
      io.write(layout.indptr(), 0, new long[] {0, BEFORE / 2, BEFORE, BEFORE}, 4);
      io.write(layout.indices(), BEFORE, new long[] {2, 1, 0}, 3);
      io.write(layout.scratch(), BEFORE, new long[] {4, 3, 4}, 3);
      io.write(layout.edgeIds(), BEFORE, new long[] {BEFORE, BEFORE + 1, BEFORE + 2}, 3);
      new BucketSorter(io, layout, 5, 3).sort(3, 2, BEFORE, 3);

      List<Tensor> arrays = new ArrayList<>();
      for (CscLayout.Section section : layout.sections()) {
        MemorySegment memory =
            file.map(
                FileChannel.MapMode.READ_ONLY, section.offset(), section.bytes(), lease.arena());
        arrays.add(Tensor.wrap(memory, section.type(), section.count(), 1));
      }
      Adjacency edges = new Adjacency(arrays.get(0), arrays.get(1), arrays.get(2), null, 5);
      Graph graph = new CscGraph(Map.of("", 5), Map.of("", edges), Map.of(), lease);
      try (SampledBatch batch =
          Items.of(ItemSet.of(4, 3))
              .batches(2)
              .epoch(0)
              .transform(Stages.sampleNeighbors(graph, Fanouts.fromSeeds(-1)))
              .blockLast()) {
        assertThat(batch.inputNodes().toIntArray()).containsExactly(4, 3, 0, 1, 2);
        assertThat(batch.blocks().getFirst().edges().edgeIds().toLongArray())
            .containsExactly(BEFORE + 2, BEFORE, BEFORE + 1);
      }
    }
  }
}
