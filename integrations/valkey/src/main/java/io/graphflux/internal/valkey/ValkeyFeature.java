package io.graphflux.internal.valkey;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongUnaryOperator;

/** One key per row, moved in pipelined {@code MGET}s and {@code MSET}s. */
record ValkeyFeature(Connection connection, Keys keys, String keyPrefix, Manifest.Table table)
    implements Feature {
  private static final int MOST_KEYS = 1024;
  private static final int MOST_BYTES = 512 << 10;
  private static final int IN_FLIGHT = 8;

  @Override
  public long rows() {
    return table.rows();
  }

  @Override
  public int columns() {
    return table.columns();
  }

  @Override
  public DataType dataType() {
    return table.type();
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    Tensor _ = FeatureRows.checkedIds("read", this, ids, out);
    Deque<RowRequest> pending = new ArrayDeque<>();
    try {
      for (long sent = 0, done = 0; done < ids.rows(); done += pending.remove().ids.length) {
        while (sent < ids.rows() && sent - done < (long) IN_FLIGHT * step()) {
          Tensor some = ids.slice(sent, together(ids, sent));
          MemorySegment rows = out.slice(sent, some.rows()).segment();
          pending.add(new RowRequest(connection, some.toLongArray(), this::key, rows));
          sent += some.rows();
        }
        int[] lengths = pending.element().lengths();
        for (int i = 0; i < lengths.length; i++) {
          requireWhole(pending.element().ids[i], lengths[i]);
        }
      }
    } finally {
      pending.forEach(RowRequest::end);
    }
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    try (Lease lease = Lease.open()) {
      Tensor targets =
          FeatureRows.checkedIds("update", this, lease.copy(ids, Device.cpu()), values);
      write(row -> targets.getLong(row, 0), lease.copy(values, Device.cpu()));
    }
  }

  /** Writes one batch at a time, so that a retry cannot put an earlier row after a later one. */
  void write(LongUnaryOperator idOfRow, Tensor values) {
    MemorySegment rows = values.segment();
    for (long first = 0; first < values.rows(); first += step()) {
      // Keyed by contents, so that the last row of a repeated id wins.
      Map<byte[], byte[]> entries = new TreeMap<>(Arrays::compare);
      for (long row = first; row < Math.min(values.rows(), first + step()); row++) {
        MemorySegment value = rows.asSlice(row * table.rowBytes(), table.rowBytes());
        entries.put(key(idOfRow.applyAsLong(row)), value.toArray(JAVA_BYTE));
      }
      String _ = connection.call(redis -> redis.mset(entries));
    }
  }

  @Override
  public String toString() {
    return table.key() + " on " + connection;
  }

  /** How many of the ids from {@code first} on go into one request. */
  private long together(Tensor ids, long first) {
    long most = Math.min(step(), ids.rows() - first);
    long block = keys.blockOf(ids.getLong(first, 0));
    long count = keys.tagged() ? 1 : most;
    while (count < most && keys.blockOf(ids.getLong(first + count, 0)) == block) {
      count++;
    }
    return count;
  }

  private int step() {
    return Math.clamp(MOST_BYTES / Math.max(1, table.rowBytes()), 1, MOST_KEYS);
  }

  private byte[] key(long id) {
    return keys.row(keyPrefix, id);
  }

  private void requireWhole(long id, int length) {
    if (length == table.rowBytes()) {
      return;
    }
    String fault =
        length == RowRequest.MISSING
            ? "is missing"
            : "has " + length + " bytes, not " + table.rowBytes();
    String message =
        "row %s of %s %s; load the features and open them again, on a server that saves its data and evicts no keys"
            .formatted(id, this, fault);
    throw new UncheckedIOException(message, new IOException(message));
  }
}
