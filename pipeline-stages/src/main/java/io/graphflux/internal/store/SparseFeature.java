package io.graphflux.internal.store;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.internal.features.FeatureView;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.lang.foreign.MemorySegment;

/**
 * A loaded table that is nearly all zeros, as bag-of-words features are. Its rows are rebuilt from
 * a list of their non-zero 4-byte words, so a read passes over a small part of the memory. The
 * lists add at most a quarter to it.
 */
public final class SparseFeature extends FeatureView {
  private static final int LEAST_WORDS = 128;
  private static final int MOST_WORDS = 1 << 16;

  private final int words;

  /** Where each row's entries start, as longs. */
  private final MemorySegment starts;

  /** Longs: a word's bits in the high half, and its place in the row in the low one. */
  private final MemorySegment entries;

  /** Set once the table may have been written, after which only it is read. */
  private volatile boolean stale;

  private SparseFeature(Tensor table, int words, long nonZero, TensorLease lease) {
    super(Feature.of(table));
    this.words = words;
    starts = lease.allocateTable(Device.cpu(), DataType.INT64, table.rows() + 1, 1).segment();
    entries = lease.allocateTable(Device.cpu(), DataType.INT64, nonZero, 1).segment();
    int[] row = new int[words];
    long end = 0;
    for (long index = 0; index < table.rows(); index++) {
      starts.setAtIndex(JAVA_LONG, index, end);
      read(table.segment(), index, row);
      end = list(row, end);
    }
    starts.setAtIndex(JAVA_LONG, table.rows(), end);
  }

  /** A feature over {@code table}, which nothing else may write; a sparse one if that is faster. */
  public static Feature orPlain(Tensor table, TensorLease lease) {
    long rowBytes = DenseTensor.of(table).rowBytes();
    if (rowBytes % 4 != 0 || rowBytes < 4 * LEAST_WORDS || rowBytes > 4 * MOST_WORDS) {
      return Feature.of(table);
    }
    int words = (int) rowBytes / 4;
    return Sparsity.of(table.rows(), words, (index, row) -> read(table.segment(), index, row))
        .<Feature>map(found -> new SparseFeature(table, words, found.set(), lease))
        .orElseGet(() -> Feature.of(table));
  }

  @Override
  public boolean mayBlock() {
    return false;
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    if (stale || !Device.cpu().canRead(out.device()) || !Device.cpu().canRead(ids.device())) {
      source().read(ids, out);
      return;
    }
    Ids wanted = new Ids(FeatureRows.checkedIds("read", this, ids, out));
    MemorySegment into = out.segment();
    int[] row = new int[words];
    for (long i = 0; i < ids.rows(); i++) {
      rebuild(wanted.get(i), row, into, i);
    }
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    stale = true;
    source().update(ids, values);
  }

  @Override
  public Feature to(Device device, Lease lease) {
    // Pinning shares the table, and the pinned feature may write it.
    stale = true;
    return source().to(device, lease);
  }

  /** {@code row} is all zeros before and after. */
  private void rebuild(long index, int[] row, MemorySegment into, long at) {
    long first = starts.getAtIndex(JAVA_LONG, index);
    int count = (int) (starts.getAtIndex(JAVA_LONG, index + 1) - first);
    for (int i = 0; i < count; i++) {
      long entry = entries.getAtIndex(JAVA_LONG, first + i);
      row[(int) entry] = (int) (entry >> 32);
    }
    MemorySegment.copy(row, 0, into, JAVA_INT_UNALIGNED, 4 * at * words, words);
    for (int i = 0; i < count; i++) {
      row[(int) entries.getAtIndex(JAVA_LONG, first + i)] = 0;
    }
  }

  private long list(int[] row, long start) {
    long end = start;
    for (int i = 0; i < row.length; i++) {
      if (row[i] != 0) {
        entries.setAtIndex(JAVA_LONG, end++, (long) row[i] << 32 | i);
      }
    }
    return end;
  }

  private static void read(MemorySegment table, long index, int[] row) {
    MemorySegment.copy(table, JAVA_INT_UNALIGNED, 4 * index * row.length, row, 0, row.length);
  }
}
