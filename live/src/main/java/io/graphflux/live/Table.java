package io.graphflux.live;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one column: the data set's, which are never written, and those that updates brought.
 * An edge has one row for life, found by its id. A node may be given another at any time.
 *
 * @param settled by node, the number of its row in the log plus one, as of the last merge
 * @param changes the nodes' rows since then
 */
record Table(Column column, RowLog log, long[] settled, ChangeLog changes) {
  Table(Column column) {
    this(column, new RowLog(column.rowBytes()), new long[0], new ChangeLog());
  }

  void addEdge(MemorySegment row) {
    long _ = log.add(row);
  }

  void setNode(int node, long version, MemorySegment row) {
    changes.add(node, version, 0, log.add(row), 0);
  }

  /** Null if the row is the data set's, or that of an edge which is gone. */
  @Nullable MemorySegment added(long id, long version) {
    if (column.key().domain() == FeatureKey.Domain.EDGE) {
      return id < column.base().rows() ? null : log.row(id - column.base().rows());
    }
    int change = changes.newest((int) id, version);
    if (change != ChangeLog.NONE) {
      return log.row(changes.value(change));
    }
    return id < settled.length && settled[(int) id] > 0 ? log.row(settled[(int) id] - 1) : null;
  }

  /** As {@link Feature#read}, for ids that the version has. */
  void read(Tensor ids, Tensor out, long version) {
    if (log.isEmpty()) {
      column.base().read(ids, out);
      return;
    }
    long[] wanted = ids.toLongArray();
    long stored = column.base().rows();
    if (LongStream.of(wanted).allMatch(id -> id < stored)) {
      column.base().read(ids, out);
    } else if (LongStream.of(wanted).anyMatch(id -> id < stored)) {
      try (Lease lease = Lease.open()) {
        long[] known = LongStream.of(wanted).map(id -> id < stored ? id : 0).toArray();
        Tensor copy = lease.allocate(Device.cpu(), DataType.INT64, known.length, 1);
        copy.write(0, MemorySegment.ofArray(known));
        column.base().read(copy, out);
      }
    }
    for (int i = 0; i < wanted.length; i++) {
      MemorySegment row = added(wanted[i], version);
      if (row != null || wanted[i] >= stored) {
        out.write(i, row != null ? row : MemorySegment.ofArray(new byte[column.rowBytes()]));
      }
    }
  }

  /** Prepares the table of edges without those of these ids. */
  Supplier<Table> withoutEdges(long[] ids) {
    long stored = column.base().rows();
    Supplier<RowLog> rows = log.without(LongStream.of(ids).map(id -> id - stored));
    return () -> new Table(column, rows.get(), settled, changes);
  }

  /** Prepares the table of nodes without the rows that were replaced up to a version. */
  Supplier<Table> merged(long version, int nodes) {
    int count = changes.count(version);
    if (count == 0) {
      return () -> this;
    }
    long[] next = Arrays.copyOf(settled, nodes);
    LongStream.Builder replaced = LongStream.builder();
    for (int change = 0; change < count; change++) {
      int node = changes.node(change);
      if (next[node] > 0) {
        replaced.add(next[node] - 1);
      }
      next[node] = changes.value(change) + 1;
    }
    Supplier<RowLog> rows = log.without(replaced.build());
    return () -> new Table(column, rows.get(), next, changes.from(count));
  }
}
