package io.graphflux.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.internal.Ordered;
import io.graphflux.internal.graph.RemoteEdges;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.valkey.ValkeyShards.RowKey;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * In-edges on Valkey servers, behind a cache on the heap. A node's row is the int64 id of its first
 * edge and then its int32 sources. All of a layer's misses, of all edge types, go out together.
 */
final class ShardedEdges implements RemoteEdges {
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
  public Map<String, Long> edgeCounts() {
    return Ordered.mapValues(manifest.edges(), edges -> edges.sources().rows());
  }

  @Override
  public Map<String, Adjacency> fetch(Map<String, Tensor> nodes, TensorLease lease) {
    Map<String, List<RowKey>> wanted = new LinkedHashMap<>();
    for (String type : manifest.edges().keySet()) {
      String table = requireNonNull(manifest.edges().get(type)).ends().name();
      int[] ids = Checks.known("node type", EdgeType.of(type).destination(), nodes).toIntArray();
      wanted.put(type, IntStream.of(ids).mapToObj(id -> new RowKey(table, id)).toList());
    }
    Map<RowKey, byte[]> rows =
        cache.getAll(wanted.values().stream().flatMap(List::stream).toList(), this::load);
    Map<String, Adjacency> fetched = new LinkedHashMap<>();
    wanted.forEach((type, keys) -> fetched.put(type, join(type, keys, rows, lease)));
    return fetched;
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

  private Adjacency join(
      String type, List<RowKey> keys, Map<RowKey, byte[]> found, TensorLease lease) {
    List<byte[]> rows = keys.stream().map(key -> requireNonNull(found.get(key))).toList();
    long count = rows.stream().mapToLong(ShardedEdges::degree).sum();
    boolean wide = Checks.known("edge type", type, edgeCounts()) > Integer.MAX_VALUE;
    Tensor indptr = lease.allocate(Device.cpu(), DataType.INT64, rows.size() + 1L, 1);
    Tensor sources = lease.allocate(Device.cpu(), DataType.INT32, count, 1);
    Tensor edgeIds = lease.allocate(Device.cpu(), wide ? DataType.INT64 : DataType.INT32, count, 1);
    Ids offsets = new Ids(indptr);
    Ids ids = new Ids(edgeIds);
    MemorySegment out = sources.segment();
    long at = 0;
    for (int i = 0; i < rows.size(); i++) {
      byte[] row = rows.get(i);
      offsets.set(i, at);
      MemorySegment.copy(
          row, Long.BYTES, out, JAVA_BYTE, at * Integer.BYTES, degree(row) * Integer.BYTES);
      long edge = ByteBuffer.wrap(row).order(ByteOrder.LITTLE_ENDIAN).getLong();
      for (long end = at + degree(row); at < end; at++) {
        ids.set(at, edge++);
      }
    }
    offsets.set(rows.size(), at);
    return new Adjacency(
        indptr, sources, edgeIds, null, manifest.nodesOf(EdgeType.of(type).source()).count(), true);
  }

  private static int degree(byte[] row) {
    return (row.length - Long.BYTES) / Integer.BYTES;
  }
}
