package io.graphflux.cli;

import io.graphflux.batch.Block;
import io.graphflux.batch.Edges;
import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.NodeIds;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * A host batch as nested lists and maps, in the data set's own ids. With named types, each list is
 * keyed by type.
 */
record BatchFields(MiniBatch batch, Dataset data) {
  Map<String, Object> all() {
    Map<String, Object> fields = new LinkedHashMap<>();
    Predicate<String> link = type -> batch.seeds(type).columns() == 2;
    put(fields, "seeds", itemTypes(link.negate()), type -> ids(type, batch.seeds(type)));
    put(fields, "pairs", itemTypes(link), this::pairs);
    put(fields, "labels", itemTypes(link.or(this::isLabelled)), this::labels);
    List<String> inputs = batch.blocks().getFirst().nodeTypes();
    put(fields, "input_nodes", inputs, type -> ids(type, batch.inputNodes(type)));
    fields.put("layers", IntStream.range(0, batch.blocks().size()).mapToObj(this::layer).toList());
    putFeatures(
        fields,
        "features",
        FeatureKey.Domain.NODE,
        key -> batch.nodeFeature(key.type(), key.name()));
    return fields;
  }

  private List<String> itemTypes(Predicate<String> kind) {
    return batch.itemTypes().stream().filter(kind).toList();
  }

  private Map<String, Object> layer(int layer) {
    Block block = batch.blocks().get(layer);
    Map<String, Object> fields = new LinkedHashMap<>();
    put(
        fields,
        "edges",
        block.allEdges().stream().map(edges -> edges.type().name()).toList(),
        type -> edges(block, block.edges(type)));
    putFeatures(
        fields,
        "edge_features",
        FeatureKey.Domain.EDGE,
        key -> batch.edgeFeature(layer, key.type(), key.name()));
    return fields;
  }

  private boolean isLabelled(String type) {
    return batch.columnNames(type).contains("labels");
  }

  /** Links without labels are all positives. */
  private List<?> labels(String type) {
    if (!isLabelled(type)) {
      return Collections.nCopies((int) batch.seeds(type).rows(), 1f);
    }
    return batch.labels(type).columns() == 1
        ? values(batch.labels(type))
        : rows(batch.labels(type));
  }

  private void putFeatures(
      Map<String, Object> fields,
      String field,
      FeatureKey.Domain domain,
      Function<FeatureKey, Tensor> read) {
    Map<String, List<String>> typesByName = new LinkedHashMap<>();
    for (FeatureKey key : batch.featureKeys()) {
      if (key.domain() == domain) {
        typesByName.computeIfAbsent(key.name(), _ -> new ArrayList<>()).add(key.type());
      }
    }
    Map<String, Object> features = new LinkedHashMap<>();
    typesByName.forEach(
        (name, types) ->
            put(features, name, types, t -> rows(read.apply(new FeatureKey(domain, t, name)))));
    if (!features.isEmpty()) {
      fields.put(field, features);
    }
  }

  private static void put(
      Map<String, Object> fields,
      String field,
      List<String> types,
      Function<String, List<?>> read) {
    if (types.equals(List.of(""))) {
      fields.put(field, read.apply(""));
    } else if (!types.isEmpty()) {
      Map<String, Object> byType = new LinkedHashMap<>();
      types.forEach(type -> byType.put(type, read.apply(type)));
      fields.put(field, byType);
    }
  }

  private List<Object> ids(String type, Tensor nodes) {
    return Arrays.stream(nodes.toIntArray()).mapToObj(data.nodeIds(type)::idOf).toList();
  }

  private List<List<Object>> pairs(String type) {
    int[] ends = batch.seeds(type).toIntArray();
    return links(EdgeType.of(type), ends.length / 2, i -> ends[2 * i], i -> ends[2 * i + 1]);
  }

  private List<List<Object>> links(
      EdgeType type, int count, IntUnaryOperator source, IntUnaryOperator destination) {
    NodeIds from = data.nodeIds(type.source());
    NodeIds to = data.nodeIds(type.destination());
    return IntStream.range(0, count)
        .mapToObj(i -> List.of(from.idOf(source.applyAsInt(i)), to.idOf(destination.applyAsInt(i))))
        .toList();
  }

  private List<List<Object>> edges(Block block, Edges edges) {
    int[] sources = block.sources(edges.type().source()).toIntArray();
    int[] destinations = block.destinations(edges.type().destination()).toIntArray();
    int[] from = edges.indices().toIntArray();
    int[] to = edges.expandIndptr().toIntArray();
    return links(edges.type(), from.length, i -> sources[from[i]], i -> destinations[to[i]]);
  }

  /** A view, so that a large feature is not boxed all at once. */
  private static List<List<Number>> rows(Tensor tensor) {
    return new AbstractList<>() {
      @Override
      public List<Number> get(int row) {
        return values(tensor.slice(row, 1));
      }

      @Override
      public int size() {
        return (int) tensor.rows();
      }
    };
  }

  private static List<Number> values(Tensor tensor) {
    Tensor elements = tensor.reshape(tensor.rows() * tensor.columns(), 1);
    return LongStream.range(0, elements.rows()).mapToObj(row -> value(elements, row)).toList();
  }

  private static Number value(Tensor vector, long row) {
    return switch (vector.dataType()) {
      case FLOAT64 -> vector.getDouble(row, 0);
      case FLOAT16, BFLOAT16, FLOAT32 -> vector.getFloat(row, 0);
      default -> vector.getLong(row, 0);
    };
  }
}
