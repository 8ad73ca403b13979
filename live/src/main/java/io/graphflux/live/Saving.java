package io.graphflux.live;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.util.Objects.requireNonNull;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.DatasetDraft;
import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.graph.EdgeType;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/** Writes one version as a data set. Its edges keep their order, and are numbered without gaps. */
record Saving(Dataset data, Versions versions, Version version, DatasetDraft draft) {
  private static final long CHUNK_BYTES = 8 << 20;

  void write(Map<String, LiveIds> ids) throws IOException {
    draft.name(data.name());
    for (String type : version.shape.nodeTypes) {
      draft.nodes(type, version.nodeCount(type));
      requireNonNull(ids.get(type)).write(draft, version.nodeCount(type));
    }
    Map<String, Survivors> edges = new HashMap<>();
    for (EdgeType type : version.shape.edgeTypes) {
      edges.put(type.name(), edges(type));
    }
    for (Column column : version.shape.columns) {
      FeatureKey key = column.key();
      Feature rows = new LiveFeature(versions, column, version);
      String array =
          key.domain() == FeatureKey.Domain.NODE
              ? draft.array("node-feature", rows, !column.feature())
              : edgeRows(rows, requireNonNull(edges.get(key.type())), !column.feature());
      if (column.feature()) {
        draft.feature(key, array, data.columnNames(key));
      } else {
        draft.attribute(key, array);
      }
    }
    draft.tasksOf(data);
    draft.position(version.position);
  }

  private Survivors edges(EdgeType type) throws IOException {
    RowReader row = version.rows(type.name());
    int nodes = version.nodeCount(type.destination());
    long[] bits = new long[Math.toIntExact(version.edgeCount(type.name()) / 64 + 1)];
    for (int node = 0; node < nodes; node++) {
      row.edges(node, (_, id, _) -> bits[(int) (id >>> 6)] |= 1L << id);
    }
    Survivors kept = Survivors.of(bits);
    long total = kept.count();
    try (Lease lease = Lease.open()) {
      MemorySegment list =
          lease.allocateTable(Device.cpu(), DataType.INT32, 2 * total, 1).segment();
      for (int node = 0; node < nodes; node++) {
        int destination = node;
        row.edges(
            node,
            (source, id, _) -> {
              list.setAtIndex(JAVA_INT, kept.rank(id), source);
              list.setAtIndex(JAVA_INT, total + kept.rank(id), destination);
            });
      }
      long[] shape = {2, total};
      draft.edges(type.name(), draft.array("edges", DataType.INT32, shape, out -> out.write(list)));
    }
    return kept;
  }

  private String edgeRows(Feature rows, Survivors kept, boolean vector) throws IOException {
    long[] shape =
        vector && rows.columns() == 1
            ? new long[] {kept.count()}
            : new long[] {kept.count(), rows.columns()};
    long step = Math.max(1, CHUNK_BYTES / Math.max(Long.BYTES, FeatureRows.bytesPerRow(rows)));
    DatasetDraft.Body body =
        out -> {
          for (long first = 0; first < rows.rows(); first += step) {
            long end = Math.min(rows.rows(), first + step);
            long[] some = LongStream.range(first, end).filter(kept::has).toArray();
            try (Lease lease = Lease.open()) {
              Tensor ids = lease.allocate(Device.cpu(), DataType.INT64, some.length, 1);
              ids.write(0, MemorySegment.ofArray(some));
              out.write(FeatureRows.read(lease, Device.cpu(), rows, ids).segment());
            }
          }
        };
    return draft.array("edge-feature", rows.dataType(), shape, body);
  }

  /** The ids of the edges that are there, with their number before each word of bits. */
  private record Survivors(long[] bits, long[] before) {
    static Survivors of(long[] bits) {
      long[] before = new long[bits.length + 1];
      for (int word = 0; word < bits.length; word++) {
        before[word + 1] = before[word] + Long.bitCount(bits[word]);
      }
      return new Survivors(bits, before);
    }

    long count() {
      return before[bits.length];
    }

    boolean has(long id) {
      return (bits[(int) (id >>> 6)] >>> id & 1) != 0;
    }

    long rank(long id) {
      return before[(int) (id >>> 6)] + Long.bitCount(bits[(int) (id >>> 6)] & ((1L << id) - 1));
    }
  }
}
