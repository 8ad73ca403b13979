package io.graphflux.history;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;

/**
 * For each row of a history, the number of the push that last wrote it. A push that covers a whole
 * block of rows stamps only the block; otherwise stamps would be much of the cost of narrow rows.
 */
final class Stamps {
  private static final int BLOCK = 64;

  private final MemorySegment rows;
  private final long[] blocks;
  private long pushes;

  Stamps(int count, TensorLease lease) {
    rows = lease.allocateTable(Device.cpu(), DataType.INT64, count, 1).segment().fill((byte) 0);
    blocks = new long[Math.ceilDiv(count, BLOCK)];
  }

  void recordPush(Runs runs) {
    pushes++;
    for (int run = 0; run < runs.offsets().length; run++) {
      int end = runs.offsets()[run] + runs.counts()[run];
      int first = runs.offsets()[run];
      int firstBlock = Math.ceilDiv(first, BLOCK);
      if (firstBlock < end / BLOCK) {
        Arrays.fill(blocks, firstBlock, end / BLOCK, pushes);
        stampRows(first, firstBlock * BLOCK);
        first = end / BLOCK * BLOCK;
      }
      stampRows(first, end);
    }
  }

  private void stampRows(int from, int to) {
    for (int row = from; row < to; row++) {
      rows.setAtIndex(JAVA_LONG, row, pushes);
    }
  }

  Staleness staleness() {
    int count = (int) (rows.byteSize() / Long.BYTES);
    LongSummaryStatistics ages =
        IntStream.range(0, count)
            .mapToLong(row -> Math.max(rows.getAtIndex(JAVA_LONG, row), blocks[row / BLOCK]))
            .filter(stamp -> stamp > 0)
            .map(stamp -> pushes - stamp)
            .summaryStatistics();
    return new Staleness(count - ages.getCount(), ages.getAverage(), Math.max(0, ages.getMax()));
  }
}
