package io.graphflux.dataset;

import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.files.NpyFile;
import java.util.function.Function;

/**
 * One column of a task's set, in a file or in memory.
 *
 * @param origin what messages call it
 * @param view its values, for one pass
 * @param held its values, as the data set keeps them
 */
record SetColumn(
    Object origin,
    DataType type,
    long rows,
    int columns,
    Function<Lease, Tensor> view,
    Function<Lease, Tensor> held) {
  static SetColumn of(NpyFile file, boolean inMemory) {
    Function<Lease, Tensor> held = inMemory ? file::load : file::view;
    return new SetColumn(file.path(), file.type(), file.rows(), file.width(), file::view, held);
  }

  static SetColumn of(String origin, Tensor values) {
    return new SetColumn(
        origin, values.dataType(), values.rows(), values.columns(), _ -> values, _ -> values);
  }
}
