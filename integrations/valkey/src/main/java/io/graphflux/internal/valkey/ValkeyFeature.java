package io.graphflux.internal.valkey;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.lettuce.core.KeyValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/**
 * One key per row, moved in pipelined {@code MGET}s and {@code MSET}s. Only the calling thread
 * touches a tensor, so a late answer can never write into one.
 */
record ValkeyFeature(Connection connection, String keyPrefix, Manifest.Table table)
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
    long[] wanted = FeatureRows.checkedIds("read", this, ids, out).toLongArray();
    MemorySegment rows = out.segment();
    Deque<CompletableFuture<List<KeyValue<byte[], byte[]>>>> pending = new ArrayDeque<>();
    try {
      for (long sent = 0, done = 0; done < ids.rows(); ) {
        for (; sent < ids.rows() && pending.size() < IN_FLIGHT; sent += step()) {
          byte[][] keys =
              LongStream.range(sent, Math.min(ids.rows(), sent + step()))
                  .mapToObj(i -> key(wanted[(int) i]))
                  .toArray(byte[][]::new);
          pending.add(connection.startRead(redis -> redis.mget(keys).collectList()));
        }
        for (KeyValue<byte[], byte[]> answer : connection.await(pending.remove())) {
          byte[] row = checked(wanted[(int) done], answer);
          MemorySegment.copy(row, 0, rows, JAVA_BYTE, done++ * row.length, row.length);
        }
      }
    } finally {
      pending.forEach(answer -> answer.cancel(true));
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

  private int step() {
    return Math.clamp(MOST_BYTES / Math.max(1, table.rowBytes()), 1, MOST_KEYS);
  }

  private byte[] key(long id) {
    return Keys.bytes(keyPrefix + id);
  }

  private byte[] checked(long id, KeyValue<byte[], byte[]> answer) {
    if (answer.hasValue() && answer.getValue().length == table.rowBytes()) {
      return answer.getValue();
    }
    String fault =
        answer.hasValue()
            ? "has " + answer.getValue().length + " bytes, not " + table.rowBytes()
            : "is missing";
    String message =
        "row %s of %s %s; load the features and open them again, on a server that saves its data and evicts no keys"
            .formatted(id, this, fault);
    throw new UncheckedIOException(message, new IOException(message));
  }
}
