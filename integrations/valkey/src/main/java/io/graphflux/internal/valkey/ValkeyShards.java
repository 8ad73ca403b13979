package io.graphflux.internal.valkey;

import io.graphflux.errors.Checks;
import io.lettuce.core.KeyValue;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/**
 * Numbered rows of any length, spread over independent servers: row {@code n} of every table is on
 * server {@code n mod servers}. A call sends each server one request, and only then waits.
 *
 * <p>Any thread may use it. Whoever connects closes it, from any thread, after the last call.
 */
public final class ValkeyShards implements AutoCloseable {
  /** The address of one row. The table's name is any text. */
  public record RowKey(String table, long row) {}

  private interface Request<T> {
    Connection.Request<T> of(int[] members);
  }

  private final List<Connection> connections = new ArrayList<>();

  private ValkeyShards() {}

  /** Connects to all servers. Every reader and writer must list them in the same order. */
  public static ValkeyShards connect(List<Endpoint> servers) {
    Checks.atLeast("Valkey", "the number of servers", servers.size(), 1);
    ValkeyShards shards = new ValkeyShards();
    try {
      servers.forEach(server -> shards.connections.add(server.connect(1)));
      return shards;
    } catch (RuntimeException e) {
      shards.close();
      throw e;
    }
  }

  /** The rows, in the order of their keys; empty where there is none. */
  public List<Optional<byte[]>> read(List<RowKey> keys) {
    List<Optional<byte[]>> rows =
        new ArrayList<>(Collections.nCopies(keys.size(), Optional.empty()));
    this.<List<KeyValue<byte[], byte[]>>>send(
        keys,
        members -> {
          byte[][] names = names(keys, members);
          return redis -> redis.mget(names).collectList();
        },
        (members, answers) -> {
          for (int i = 0; i < members.length; i++) {
            rows.set(members[i], answers.get(i).optional());
          }
        });
    return rows;
  }

  /** Stores {@code rows.get(i)} under {@code keys.get(i)}. The keys are distinct. */
  public void write(List<RowKey> keys, List<byte[]> rows) {
    requireOneEach(keys, rows);
    this.<String>send(
        keys,
        members -> {
          IdentityHashMap<byte[], byte[]> entries = new IdentityHashMap<>();
          for (int member : members) {
            entries.put(name(keys.get(member)), rows.get(member));
          }
          return redis -> redis.mset(entries);
        },
        (_, _) -> {});
  }

  /** As {@link #write(List, List)}, for a few rows that the servers delete after {@code life}. */
  public void write(List<RowKey> keys, List<byte[]> rows, Duration life) {
    requireOneEach(keys, rows);
    long millis = Checks.atLeast("Valkey", "a row's life in milliseconds", life.toMillis(), 1);
    this.<Long>send(
        keys,
        members ->
            redis ->
                Flux.range(0, members.length)
                    .map(i -> members[i])
                    .flatMap(
                        member -> redis.psetex(name(keys.get(member)), millis, rows.get(member)))
                    .count(),
        (_, _) -> {});
  }

  /** Deletes those of the rows that exist. */
  public void delete(List<RowKey> keys) {
    this.<Long>send(keys, members -> redis -> redis.unlink(names(keys, members)), (_, _) -> {});
  }

  /** Disconnects and ends the connections' threads. Closing again does nothing. */
  @Override
  public void close() {
    connections.forEach(Connection::close);
  }

  @Override
  public String toString() {
    return connections.toString();
  }

  private <T> void send(List<RowKey> keys, Request<T> request, BiConsumer<int[], T> answered) {
    List<IntStream.Builder> groups =
        Stream.generate(IntStream::builder).limit(connections.size()).toList();
    for (int i = 0; i < keys.size(); i++) {
      groups.get(Math.floorMod(keys.get(i).row(), groups.size())).add(i);
    }
    List<CompletableFuture<T>> pending = new ArrayList<>();
    List<Runnable> waits = new ArrayList<>();
    try {
      for (int server = 0; server < groups.size(); server++) {
        int[] members = groups.get(server).build().toArray();
        if (members.length > 0) {
          Connection connection = connections.get(server);
          CompletableFuture<T> answer = connection.start(request.of(members));
          pending.add(answer);
          waits.add(() -> answered.accept(members, connection.await(answer)));
        }
      }
      waits.forEach(Runnable::run);
    } finally {
      pending.forEach(answer -> answer.cancel(true));
    }
  }

  private static void requireOneEach(List<RowKey> keys, List<byte[]> rows) {
    if (keys.size() != rows.size()) {
      throw Checks.refuse(
          "Valkey: there are %d keys and %d rows; give one row per key", keys.size(), rows.size());
    }
  }

  private static byte[][] names(List<RowKey> keys, int[] members) {
    return IntStream.of(members).mapToObj(member -> name(keys.get(member))).toArray(byte[][]::new);
  }

  /** The prefix holds the layout's version, and is short because every request repeats it. */
  private static byte[] name(RowKey key) {
    return ("gf1:" + key.table() + ":" + key.row()).getBytes(StandardCharsets.UTF_8);
  }
}
