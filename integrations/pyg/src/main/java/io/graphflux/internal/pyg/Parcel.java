package io.graphflux.internal.pyg;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The attributes of one reply, filled by one thread. Each array has a region of its own, so that a
 * user who keeps a batch's labels does not keep its features.
 */
final class Parcel {
  private record Array(FeatureKey key, String dtype, long[] shape, SharedPool.Region region) {}

  private record Counts(FeatureKey key, long[] values) {}

  private final SharedPool pool;
  private final List<Array> arrays = new ArrayList<>();
  private final List<Counts> counts = new ArrayList<>();
  private final List<Array> seeds = new ArrayList<>();

  Parcel(SharedPool pool) {
    this.pool = pool;
  }

  /** A vector or matrix in shared memory, for the caller to fill. */
  @CanIgnoreReturnValue
  Tensor add(FeatureKey key, DataType type, long... shape) {
    return addTo(arrays, key, type, shape);
  }

  /** Adds an int32 or int64 vector, as a type that is no narrower. */
  void addIds(FeatureKey key, DataType type, Tensor values) {
    copy(values, add(key, type, values.rows()));
  }

  /** Adds such a vector about the seeds, as int64. */
  void addSeeds(String name, Tensor values) {
    copy(values, addTo(seeds, FeatureKey.node(name), DataType.INT64, values.rows()));
  }

  /** Adds a Python list. */
  void addCounts(FeatureKey key, long[] values) {
    counts.add(new Counts(key, values));
  }

  Map<String, Object> contents() {
    return Map.of("arrays", arrays, "counts", counts, "seeds", seeds);
  }

  /** Frees a parcel that Python never saw. */
  void discard() {
    Stream.concat(arrays.stream(), seeds.stream())
        .forEach(array -> pool.release(array.region().offset()));
  }

  private Tensor addTo(List<Array> list, FeatureKey key, DataType type, long... shape) {
    SharedPool.Region region =
        pool.take(LongStream.of(shape).reduce(type.bytes(), Math::multiplyExact));
    list.add(new Array(key, type.toString(), shape, region));
    int columns = shape.length == 1 ? 1 : (int) shape[1];
    return pool.view(new SharedPool.Place(region.offset(), type, shape[0], columns));
  }

  static void copy(Tensor values, Tensor to) {
    MemorySegment in = values.segment();
    MemorySegment out = to.segment();
    if (values.dataType() == to.dataType()) {
      out.copyFrom(in);
      return;
    }
    for (long i = 0, count = values.rows(); i < count; i++) {
      out.setAtIndex(
          ValueLayout.JAVA_LONG_UNALIGNED, i, in.getAtIndex(ValueLayout.JAVA_INT_UNALIGNED, i));
    }
  }
}
