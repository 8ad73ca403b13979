package io.graphflux.live;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.features.FeatureRows;
import io.graphflux.files.Io;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalLong;

/**
 * A feature or an attribute of the data set.
 *
 * @param number its place among all columns
 * @param base the rows that the data set has
 * @param feature whether it is among the features, and else is an attribute of the graph
 * @param sampled whether samplers can read it; its base is then a tensor
 * @param optional whether a new node or edge may come without it
 */
record Column(
    int number, FeatureKey key, Feature base, boolean feature, boolean sampled, boolean optional) {
  int rowBytes() {
    return Math.toIntExact(FeatureRows.bytesPerRow(base));
  }

  /** Refuses a row of another width, and numbers that the column's type cannot hold. */
  MemorySegment encode(List<Number> values) {
    if (values.size() != base.columns()) {
      throw Checks.refuse(
          "\"%s\" has %d values; give %d", key.name(), values.size(), base.columns());
    }
    MemorySegment row = MemorySegment.ofArray(new byte[rowBytes()]);
    DataType type = base.dataType();
    for (int i = 0; i < values.size(); i++) {
      Number value = values.get(i);
      boolean fits;
      if (type.isFloat()) {
        Values.setDouble(row, type, i, value.doubleValue());
        fits = Double.isFinite(Values.getDouble(row, type, i));
      } else {
        OptionalLong whole = Values.whole(value);
        Values.setLong(row, type, i, whole.orElse(0));
        fits = whole.isPresent() && Values.getLong(row, type, i) == whole.getAsLong();
      }
      if (!fits) {
        throw Checks.refuse(
            "\"%s\" has the value %s; give %s numbers that fit %s",
            key.name(), Io.excerpt(value.toString()), type.isFloat() ? "finite" : "whole", type);
      }
    }
    return row;
  }

  /** The row of an optional column that was not given: NaN, or -1, or 0 for a type with no sign. */
  MemorySegment missing() {
    MemorySegment row = MemorySegment.ofArray(new byte[rowBytes()]);
    DataType type = base.dataType();
    for (int i = 0; type.isFloat() && i < base.columns(); i++) {
      Values.setDouble(row, type, i, Double.NaN);
    }
    boolean signed = !type.isFloat() && type != DataType.BOOL && type != DataType.UINT8;
    return signed ? row.fill((byte) -1) : row;
  }
}
