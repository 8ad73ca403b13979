package io.graphflux.dataset;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.kernels.RowKernels;
import io.graphflux.internal.memory.Ids;
import io.graphflux.internal.memory.TensorLease;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns GraphBolt's older columns {@code negative_srcs} and {@code negative_dsts} into its present
 * ones: the positives, then each one's negatives, with {@code labels} and {@code indexes}.
 */
final class ListedNegatives {
  private ListedNegatives() {}

  static Map<String, Tensor> expand(Map<String, Tensor> listed, TensorLease lease) {
    Map<String, Tensor> rest = new LinkedHashMap<>(listed);
    Tensor sources = rest.remove("negative_srcs");
    Tensor destinations = rest.remove("negative_dsts");
    long positives = requireNonNull(rest.get("seeds")).rows();
    int each = Objects.requireNonNullElse(sources, destinations).columns();
    long total = positives * (1L + each);

    Tensor labels = lease.allocateTable(Device.cpu(), DataType.FLOAT32, total, 1);
    Tensor indexes = lease.allocateTable(Device.cpu(), DataType.INT64, total, 1);
    Ids owners = new Ids(indexes);
    for (long row = 0; row < total; row++) {
      owners.set(row, row < positives ? row : (row - positives) / each);
      labels.setFloat(row, 0, row < positives ? 1 : 0);
    }
    Map<String, Tensor> columns = new LinkedHashMap<>();
    rest.forEach(
        (name, values) -> {
          Tensor repeated =
              lease.allocateTable(Device.cpu(), values.dataType(), total, values.columns());
          RowKernels.on(Device.cpu()).gather(values, indexes, repeated);
          columns.put(name, repeated);
        });
    Ids ends = new Ids(requireNonNull(columns.get("seeds")).slice(positives, total - positives));
    replace(ends, 0, sources);
    replace(ends, 1, destinations);
    columns.put("labels", labels);
    columns.put("indexes", indexes);
    return columns;
  }

  private static void replace(Ids ends, int end, @Nullable Tensor negatives) {
    if (negatives != null) {
      Ids ids = new Ids(negatives);
      for (long i = 0; i < negatives.rows() * negatives.columns(); i++) {
        ends.set(2 * i + end, ids.get(i));
      }
    }
  }
}
