package io.graphflux.benchmarks;

import io.graphflux.dataset.CommunityGraph;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.history.History;
import io.graphflux.partition.Partition;
import io.graphflux.partition.Partitioner;
import io.graphflux.training.Architecture;
import io.graphflux.training.HistoryTraining;
import io.graphflux.training.Model;
import io.graphflux.training.Objective;
import io.graphflux.training.Trainer;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;

/** Measures a push against a plain copy, and working memory against the size of the graph. */
public final class HistoryCosts {
  private static final int PARTS = 64;
  private static final int PARTS_PER_PUSH = 4;
  private static final int ROWS_PER_PART = 4096;
  private static final int ROUNDS = 100;
  private static final int NODES_PER_PART = 2000;

  private HistoryCosts() {}

  public static void main(String[] args) {
    switch (String.join(" ", args)) {
      case "push" -> IntStream.of(16, 64, 256).forEach(HistoryCosts::timePushes);
      case "memory" -> IntStream.of(20_000, 200_000).forEach(HistoryCosts::weighEpoch);
      default -> throw Checks.refuse("give push or memory");
    }
  }

  /** Both fill the whole table from one batch's rows, in turn; the fastest round of each counts. */
  private static void timePushes(int columns) {
    try (Lease lease = Lease.open()) {
      History history =
          History.allocate(Partition.whole(PARTS * ROWS_PER_PART), columns, Device.cpu(), lease);
      Tensor x =
          lease.allocate(Device.cpu(), DataType.FLOAT32, PARTS_PER_PUSH * ROWS_PER_PART, columns);
      x.segment().fill((byte) 1);
      int[] counts = IntStream.range(0, PARTS_PER_PUSH).map(_ -> ROWS_PER_PART).toArray();
      int pushes = PARTS / PARTS_PER_PUSH;
      int[][] offsets = new int[pushes][];
      Arrays.setAll(
          offsets,
          batch ->
              IntStream.range(0, PARTS_PER_PUSH)
                  .map(i -> (batch + i * pushes) * ROWS_PER_PART)
                  .toArray());
      long push = Long.MAX_VALUE;
      long copy = Long.MAX_VALUE;
      for (int round = 0; round < ROUNDS; round++) {
        long start = System.nanoTime();
        for (int batch = 0; batch < pushes; batch++) {
          history.push(x, offsets[batch], counts);
        }
        long middle = System.nanoTime();
        for (int batch = 0; batch < pushes; batch++) {
          history.table().slice(batch * x.rows(), x.rows()).segment().copyFrom(x.segment());
        }
        copy = Math.min(copy, System.nanoTime() - middle);
        push = Math.min(push, middle - start);
      }
      double bytes = (double) history.table().bytes();
      System.out.printf(
          Locale.ROOT,
          "%d columns: push %.1f GB/s, copy %.1f GB/s, ratio %.2f%n",
          columns,
          bytes / push,
          bytes / copy,
          (double) copy / push);
    }
  }

  /** The pool keeps what batches and tapes have used, so its size is their high-water mark. */
  private static void weighEpoch(int nodes) {
    int parts = nodes / NODES_PER_PART;
    try (Dataset data = CommunityGraph.of(nodes).generate();
        Model model =
            Model.builder(data.graph(), data.features(), Objective.of(data.task()))
                .architecture(Architecture.GCN)
                .hidden(64)
                .build();
        HistoryTraining training =
            HistoryTraining.builder(
                    model,
                    data.graph(),
                    data.features(),
                    Partitioner.into(parts).partition(data.graph()))
                .build()) {
      Device.cpu().trim();
      Trainer.Result _ = training.trainer(data.task().train()).epochs(1).fit();
      long histories =
          training.histories().stream().mapToLong(history -> history.table().bytes()).sum();
      System.out.printf(
          Locale.ROOT,
          "%d nodes in %d parts: working memory %.1f MiB, histories %.1f MiB%n",
          nodes,
          parts,
          Device.cpu().memory().idle() / 0x1p20,
          histories / 0x1p20);
    }
  }
}
