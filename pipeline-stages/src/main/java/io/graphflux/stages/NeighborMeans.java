package io.graphflux.stages;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.graphflux.batch.Batch;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.internal.cpu.RowSums;
import io.graphflux.internal.kernels.Picks;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The mean of a float32 feature over each node's sampled sources. Unless they can be summed
 * straight from a table, their rows are read a chunk at a time into one buffer, which stays in the
 * processor's cache.
 */
final class NeighborMeans {
  private static final int CHUNK_FLOATS = 1 << 16;

  private final Feature feature;
  private final Tensor sources;
  private final int columns;
  private final int chunkRows;
  private final Tensor buffer;
  private final RowSums.Terms rows;
  private final float[] sums;
  private int chunkStart;
  private int chunkEnd;

  private NeighborMeans(Feature feature, Tensor sources, Batch batch) {
    this.feature = feature;
    this.sources = sources;
    columns = feature.columns();
    chunkRows = Math.max(1, CHUNK_FLOATS / Math.max(1, columns));
    buffer = batch.allocate(DataType.FLOAT32, chunkRows, columns);
    float[] ones = new float[chunkRows];
    Arrays.fill(ones, 1);
    rows =
        new RowSums.Terms(
            buffer.segment(), 4L * columns, IntStream.range(0, chunkRows).toArray(), ones);
    sums = new float[columns];
  }

  /** A row for each node of {@code picks}; zeros for one that has no edges. */
  static Tensor of(Feature feature, Picks picks, Batch batch) {
    Tensor result = batch.allocate(DataType.FLOAT32, picks.nodeCount(), feature.columns());
    if (feature.asTensor().filter(table -> RowSums.tryMeans(table, picks, result)).isPresent()) {
      return result;
    }
    NeighborMeans means = new NeighborMeans(feature, picks.sources().ids(), batch);
    MemorySegment indptr = picks.indptr().segment();
    MemorySegment out = result.segment();
    for (long node = 0; node < result.rows(); node++) {
      means.write(
          indptr.getAtIndex(JAVA_INT, node), indptr.getAtIndex(JAVA_INT, node + 1), out, node);
    }
    return result;
  }

  private void write(int firstEdge, int endEdge, MemorySegment out, long node) {
    Arrays.fill(sums, 0);
    for (int edge = firstEdge; edge < endEdge; edge = Math.min(endEdge, chunkEnd)) {
      if (edge == chunkEnd) {
        readChunk();
      }
      new RowSums(columns)
          .add(rows, edge - chunkStart, Math.min(endEdge, chunkEnd) - chunkStart, sums, 0);
    }
    float count = Math.max(1, endEdge - firstEdge);
    for (int column = 0; column < columns; column++) {
      sums[column] /= count;
    }
    MemorySegment.copy(sums, 0, out, JAVA_FLOAT, node * columns * Float.BYTES, columns);
  }

  private void readChunk() {
    int count = (int) Math.min(chunkRows, sources.rows() - chunkEnd);
    feature.read(
        sources.slice(chunkEnd, count), count == chunkRows ? buffer : buffer.slice(0, count));
    chunkStart = chunkEnd;
    chunkEnd += count;
  }
}
