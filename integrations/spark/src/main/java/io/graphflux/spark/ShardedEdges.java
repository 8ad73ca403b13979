package io.graphflux.spark;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeRequest;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.GraphStore;
import io.graphflux.internal.valkey.ValkeyShards.RowKey;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * In-edges on Valkey servers, behind a cache on the heap. A node's row is the int64 id of its first
 * edge and then its int32 sources. All of a layer's misses, of all edge types, go out together.
 */
final class ShardedEdges implements GraphStore {
  /** About what the cache's entry, its key and the array's header take. */
  private static final int ENTRY_BYTES = 112;

  private final Manifest manifest;
  private final Servers servers;
  private final Cache<RowKey, byte[]> cache;

  ShardedEdges(Manifest manifest, Servers servers) {
    this.manifest = manifest;
    this.servers = servers;
    cache =
        Caffeine.newBuilder()
            .maximumWeight(servers.cacheBytes())
            .weigher((RowKey _, byte[] row) -> row.length + ENTRY_BYTES)
            .executor(Runnable::run)
            .build();
  }

  static byte[] encode(long firstEdge, Tensor sources) {
    byte[] row = new byte[Math.toIntExact(Long.BYTES + sources.bytes())];
    ByteBuffer.wrap(row)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(firstEdge)
        .put(sources.segment().asByteBuffer());
    return row;
  }

  @Override
  public List<String> nodeTypes() {
    return List.copyOf(manifest.nodes().keySet());
  }

  @Override
  public List<EdgeType> edgeTypes() {
    return manifest.edges().keySet().stream().map(EdgeType::of).toList();
  }

  @Override
  public int nodeCount(String nodeType) {
    return manifest.nodesOf(nodeType).count();
  }

  @Override
  public long edgeCount(String edgeType) {
    return tables(edgeType).sources().rows();
  }

  @Override
  public void inEdges(List<EdgeRequest> requests) {
    Map<RowKey, byte[]> rows =
        cache.getAll(requests.stream().flatMap(this::keys).toList(), this::load);
    for (EdgeRequest request : requests) {
      for (RowKey key : keys(request).toList()) {
        ByteBuffer row =
            ByteBuffer.wrap(requireNonNull(rows.get(key))).order(ByteOrder.LITTLE_ENDIAN);
        for (long edge = row.getLong(); row.hasRemaining(); edge++) {
          request.add(row.getInt(), (int) key.row(), edge);
        }
      }
    }
  }

  private Stream<RowKey> keys(EdgeRequest request) {
    String table = tables(request.edgeType()).ends().name();
    return IntStream.of(request.nodes()).mapToObj(node -> new RowKey(table, node));
  }

  private Manifest.EdgeTables tables(String edgeType) {
    return Checks.known("edge type", edgeType, manifest.edges());
  }

  private Map<RowKey, byte[]> load(Set<? extends RowKey> missing) {
    List<RowKey> keys = List.copyOf(missing);
    List<byte[]> rows = servers.read(keys);
    Map<RowKey, byte[]> found = HashMap.newHashMap(keys.size());
    for (int i = 0; i < keys.size(); i++) {
      found.put(keys.get(i), rows.get(i));
    }
    return found;
  }
}
