package io.graphflux.internal.valkey;

import io.graphflux.errors.Checks;
import io.lettuce.core.AbstractRedisClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.reactive.RedisReactiveCommands;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.reactive.RedisAdvancedClusterReactiveCommands;
import io.lettuce.core.cluster.api.reactive.RedisClusterReactiveCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Delay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The sockets and threads for one server, or for the whole cluster if it belongs to one. */
final class Sockets implements AutoCloseable {
  private static final Duration RECONNECT_DELAY = Duration.ofMillis(50);

  final List<RedisClusterReactiveCommands<byte[], byte[]>> all = new ArrayList<>();
  boolean clustered;

  private final List<AbstractRedisClient> clients = new ArrayList<>();
  private final List<StatefulConnection<?, ?>> clusterSockets = new ArrayList<>();
  private final ClientResources threads =
      ClientResources.builder().reconnectDelay(Delay.constant(RECONNECT_DELAY)).build();

  private Sockets() {}

  /** In a cluster, {@code count} goes for each node. */
  static Sockets open(Endpoint server, int count) {
    ClientOptions options =
        ClientOptions.builder()
            .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
            .socketOptions(SocketOptions.builder().connectTimeout(server.timeout()).build())
            .sslOptions(server.tls().options())
            .build();
    Sockets sockets = new Sockets();
    try {
      sockets.connect(
          RedisURI.builder(server.uri()).withTimeout(server.timeout()).build(), options, count);
      return sockets;
    } catch (RuntimeException e) {
      sockets.close();
      throw e;
    }
  }

  private void connect(RedisURI uri, ClientOptions options, int count) {
    RedisClient single = RedisClient.create(threads, uri);
    clients.add(single);
    single.setOptions(options);
    StatefulRedisConnection<byte[], byte[]> first = single.connect(ByteArrayCodec.INSTANCE);
    clustered = isInCluster(first);
    if (!clustered) {
      all.add(first.commands(RedisReactiveCommands.factory()));
      while (all.size() < count) {
        all.add(single.connect(ByteArrayCodec.INSTANCE).commands(RedisReactiveCommands.factory()));
      }
      return;
    }
    first.close();
    if (uri.getDatabase() != 0) {
      throw Checks.refuse(
          "Valkey: the URI names database %d of a cluster; leave the number out",
          uri.getDatabase());
    }
    RedisClusterClient cluster = RedisClusterClient.create(threads, uri);
    clients.add(cluster);
    cluster.setOptions(ClusterClientOptions.builder(options).build());
    while (all.size() < count) {
      var toNodes = cluster.connect(ByteArrayCodec.INSTANCE);
      clusterSockets.add(toNodes);
      all.add(toNodes.commands(RedisAdvancedClusterReactiveCommands.factory()));
    }
  }

  private static boolean isInCluster(StatefulRedisConnection<byte[], byte[]> socket) {
    try {
      return socket.sync().clusterInfo().contains("cluster_state");
    } catch (RedisCommandExecutionException _) {
      return false;
    }
  }

  @Override
  public void close() {
    // The client alone would close each node's socket twice, and log a warning for it.
    clusterSockets.forEach(StatefulConnection::close);
    clients.forEach(AbstractRedisClient::shutdown);
    threads.shutdown(0, 2, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
