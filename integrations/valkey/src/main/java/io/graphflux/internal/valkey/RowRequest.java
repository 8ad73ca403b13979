package io.graphflux.internal.valkey;

import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import io.netty.buffer.ByteBuf;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * One {@code MGET}, whose rows go to their place as they are decoded. Keys and rows that waited on
 * the heap would survive collections, which stop every thread.
 */
final class RowRequest {
  static final int MISSING = -1;

  final long[] ids;

  private final Connection connection;
  private final int[] lengths;
  private final CompletableFuture<Long> answer;
  private @Nullable MemorySegment target;
  private @Nullable RuntimeException failure;

  RowRequest(Connection connection, long[] ids, LongFunction<byte[]> key, MemorySegment target) {
    this.connection = connection;
    this.ids = ids;
    this.target = target;
    lengths = new int[ids.length];
    Arrays.fill(lengths, MISSING);
    CommandArgs<byte[], byte[]> keys =
        new CommandArgs<>(ByteArrayCodec.INSTANCE) {
          @Override
          public int count() {
            return ids.length;
          }

          // A cluster's client finds the node by it.
          @Override
          public ByteBuffer getFirstEncodedKey() {
            return ByteBuffer.wrap(key.apply(ids[0]));
          }

          @Override
          public void encode(ByteBuf buffer) {
            CommandArgs<byte[], byte[]> made = new CommandArgs<>(ByteArrayCodec.INSTANCE);
            LongStream.of(ids).mapToObj(key).forEach(made::add);
            made.encode(buffer);
          }
        };
    answer =
        connection.startRead(redis -> redis.dispatch(CommandType.MGET, new Reply(), keys).count());
  }

  /** Waits for the size of each row. Only those of the right size have been copied. */
  int[] lengths() {
    long _ = connection.await(answer);
    synchronized (this) {
      target = null;
      if (failure != null) {
        throw failure;
      }
      return lengths;
    }
  }

  /** From now on nothing is written, however late an answer comes. */
  void end() {
    synchronized (this) {
      target = null;
    }
    answer.cancel(true);
  }

  private synchronized void put(int row, @Nullable ByteBuffer value) {
    if (target == null || value == null) {
      return;
    }
    try {
      lengths[row] = value.remaining();
      long size = lengths[row];
      if (size * ids.length == target.byteSize()) {
        MemorySegment.copy(MemorySegment.ofBuffer(value), 0, target, row * size, size);
      }
    } catch (RuntimeException e) {
      // The batch was closed, say. Thrown here, it would end a connection that others share.
      failure = e;
    }
  }

  /** One for each attempt. */
  private final class Reply extends CommandOutput<byte[], byte[], Boolean> {
    private int row;

    Reply() {
      super(ByteArrayCodec.INSTANCE, true);
    }

    /** After a reconnection the client sends the command again, and the reply starts over. */
    @Override
    public void multi(int count) {
      row = 0;
    }

    @Override
    public void set(@Nullable ByteBuffer value) {
      put(row++, value);
    }
  }
}
