package io.graphflux.spark;

import static java.util.Objects.requireNonNull;

import io.graphflux.internal.valkey.ValkeyShards;
import io.graphflux.internal.valkey.ValkeyShards.RowKey;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;

/**
 * Sums a vector over the ranks of one stage attempt, through Valkey. Rank {@code r} gets slice
 * {@code r} from everybody, adds them in the order of the ranks, and publishes the result. So all
 * get the same bits whoever is first, and a rank's traffic does not grow with their number.
 *
 * <p>A rank that waits cannot tell a slow peer from a lost key, but it can see that its own are
 * gone. It then fails, and Spark starts all ranks again from the newest checkpoint.
 *
 * <p>Spark's own {@code allGather} passes through the driver, and sleeps for a second in each call.
 */
final class AllReduce {
  /** How long a rank waits, and how long the servers keep what a failed attempt left. */
  private static final Duration PATIENCE = Duration.ofHours(2);

  private static final long LONGEST_PAUSE_NANOS = 10_000_000;
  private static final long NANOS_BETWEEN_CHECKS = 2_000_000_000;

  private final ValkeyShards valkey;
  private final String attempt;
  private final int rank;
  private final int ranks;
  private long round;

  AllReduce(ValkeyShards valkey, String attempt, int rank, int ranks) {
    this.valkey = valkey;
    this.attempt = attempt;
    this.rank = rank;
    this.ranks = ranks;
  }

  /** Replaces {@code values} by the sum of all ranks'. Every rank calls it equally often. */
  void sum(float[] values) {
    round++;
    valkey.write(
        keys(to -> part(rank, to)),
        IntStream.range(0, ranks).mapToObj(to -> encode(values, to)).toList(),
        PATIENCE);

    List<RowKey> inbox = keys(from -> part(from, rank));
    int first = start(values, rank);
    int end = start(values, rank + 1);
    Arrays.fill(values, first, end, 0);
    for (ByteBuffer part : await(inbox)) {
      for (int i = first; i < end; i++) {
        values[i] += part.getFloat();
      }
    }
    valkey.write(List.of(total(round, rank)), List.of(encode(values, rank)), PATIENCE);
    // Everybody has sent this round's part, so nobody still needs the last round's total.
    valkey.delete(Stream.concat(inbox.stream(), Stream.of(total(round - 1, rank))).toList());

    List<ByteBuffer> totals = await(keys(owner -> total(round, owner)));
    for (int owner = 0; owner < ranks; owner++) {
      totals
          .get(owner)
          .asFloatBuffer()
          .get(values, start(values, owner), start(values, owner + 1) - start(values, owner));
    }
  }

  private List<ByteBuffer> await(List<RowKey> keys) {
    Map<RowKey, byte[]> arrived = new HashMap<>();
    long started = System.nanoTime();
    long checked = started;
    for (long pause = 100_000; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
      List<RowKey> missing = keys.stream().filter(key -> !arrived.containsKey(key)).toList();
      Iterator<Optional<byte[]>> answers = valkey.read(missing).iterator();
      missing.forEach(key -> answers.next().ifPresent(row -> arrived.put(key, row)));
      if (arrived.size() == keys.size()) {
        return keys.stream().map(key -> ByteBuffer.wrap(requireNonNull(arrived.get(key)))).toList();
      }
      // When one barrier task fails, Spark marks the others as killed and starts all again.
      if (TaskContext.get().isInterrupted()) {
        throw new TaskKilledException("stopped while waiting for the other ranks");
      }
      if (System.nanoTime() - started > PATIENCE.toNanos()) {
        throw new IllegalStateException(
            "rank %d has waited %d hours for the others; see what holds them up in their logs"
                .formatted(rank, PATIENCE.toHours()));
      }
      if (System.nanoTime() - checked > NANOS_BETWEEN_CHECKS) {
        requireNothingLost();
        checked = System.nanoTime();
      }
      LockSupport.parkNanos(pause);
    }
  }

  /** A part is deleted only after its total is written, which then outlasts this round. */
  private void requireNothingLost() {
    List<Optional<byte[]>> parts = valkey.read(keys(to -> part(rank, to)));
    List<RowKey> totals =
        IntStream.range(0, ranks)
            .filter(to -> parts.get(to).isEmpty())
            .mapToObj(to -> total(round, to))
            .toList();
    if (valkey.read(totals).contains(Optional.empty())) {
      throw new IllegalStateException(
          "%s lost the gradients of rank %d, by a restart or an eviction; call fit again to resume, on servers with room for all keys"
              .formatted(valkey, rank));
    }
  }

  private List<RowKey> keys(IntFunction<RowKey> ofRank) {
    return IntStream.range(0, ranks).mapToObj(ofRank).toList();
  }

  private RowKey part(int from, int to) {
    return new RowKey(attempt + "/" + round + "/" + from, to);
  }

  private RowKey total(long ofRound, int owner) {
    return new RowKey(attempt + "/" + ofRound, owner);
  }

  private int start(float[] values, int slice) {
    return (int) ((long) values.length * slice / ranks);
  }

  private byte[] encode(float[] values, int slice) {
    int count = start(values, slice + 1) - start(values, slice);
    byte[] bytes = new byte[count * Float.BYTES];
    ByteBuffer.wrap(bytes).asFloatBuffer().put(values, start(values, slice), count);
    return bytes;
  }
}
