package io.graphflux.live;

import io.graphflux.dataset.StreamPosition;
import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.graph.CompressedEdges;
import io.graphflux.graph.EdgeRequest;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.GraphStore;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The edges for samplers.
 *
 * @param fixed the version that it shows, or null for whichever is the newest
 */
record LiveStore(Versions versions, @Nullable Version fixed) implements GraphStore {
  @Override
  public List<EdgeType> edgeTypes() {
    return version().shape.edgeTypes;
  }

  @Override
  public List<String> nodeTypes() {
    return version().shape.nodeTypes;
  }

  @Override
  public int nodeCount(String nodeType) {
    return version().nodeCount(nodeType);
  }

  @Override
  public long edgeCount(String edgeType) {
    return version().edgeCount(edgeType);
  }

  @Override
  public Map<String, DataType> edgeAttributes(String edgeType) {
    return sampled(edgeType).stream()
        .collect(Collectors.toMap(own -> own.key().name(), own -> own.base().dataType()));
  }

  @Override
  public Map<String, Tensor> nodeAttributes(String nodeType) {
    Version version = version();
    Map<String, Tensor> own = new HashMap<>();
    version.nodeAttributes.forEach(
        (key, table) -> {
          if (key.type().equals(nodeType)) {
            own.put(key.name(), table.slice(0, version.nodeCount(nodeType)));
          }
        });
    return own;
  }

  @Override
  public Optional<Base> base(String edgeType) {
    return Optional.ofNullable(fixed)
        .map(own -> new Merged(versions, own.edges(edgeType), own.position));
  }

  @Override
  public void inEdges(List<EdgeRequest> requests) {
    if (fixed == null) {
      try (Lease lease = Lease.open()) {
        snapshot(lease).inEdges(requests);
      }
    } else {
      requests.forEach(request -> answer(fixed, request));
    }
  }

  @Override
  public GraphStore snapshot(Lease lease) {
    return fixed == null ? new LiveStore(versions, versions.of(lease)) : this;
  }

  private void answer(Version version, EdgeRequest request) {
    String type = request.edgeType();
    Column time = version.shape.time(version.shape.ofEdges(type));
    List<Attribute> others =
        sampled(type).stream()
            .filter(own -> time == null || own.number() != time.number())
            .map(own -> new Attribute(version.table(own)))
            .toList();
    RowReader row = version.rows(type);
    for (int node : request.nodes()) {
      row.edges(
          node,
          (source, id, moment) -> {
            EdgeRequest.Edge edge = request.add(source, node, id);
            if (time != null) {
              edge.with(time.key().name(), moment);
            }
            for (int other = 0; other < others.size(); other++) {
              others.get(other).give(edge, id);
            }
          });
    }
    versions.spent(row.effort);
  }

  private List<Column> sampled(String edgeType) {
    return version().shape.ofEdges(edgeType).stream().filter(Column::sampled).toList();
  }

  private Version version() {
    return fixed == null ? versions.newest() : fixed;
  }

  private record Merged(Versions versions, Generation.Edges own, StreamPosition position)
      implements Base {
    @Override
    public CompressedEdges edges() {
      return own.merged().rows();
    }

    @Override
    public void changes(int node, Changes out) {
      if (own.log().newest(node, position.updates()) != ChangeLog.NONE
          || own.merged().hasExpired(node, position.expiredBefore())) {
        RowReader row = new RowReader(own, position);
        row.changes(node, out);
        versions.spent(row.effort);
      }
    }
  }

  private record Attribute(Table table, String name, DataType type, MemorySegment stored) {
    Attribute(Table table) {
      this(
          table,
          table.column().key().name(),
          table.column().base().dataType(),
          table.column().base().asTensor().orElseThrow().segment());
    }

    void give(EdgeRequest.Edge edge, long id) {
      MemorySegment added = table.added(id, 0);
      MemorySegment values = added == null ? stored : added;
      long at = added == null ? id : 0;
      if (type.isFloat()) {
        edge.with(name, Values.getDouble(values, type, at));
      } else {
        edge.with(name, Values.getLong(values, type, at));
      }
    }
  }
}
