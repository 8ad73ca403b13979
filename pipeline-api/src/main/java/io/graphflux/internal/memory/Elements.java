package io.graphflux.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Reads single elements of any type. Kernels read their own types directly. */
public final class Elements {
  private Elements() {}

  public static long getLong(MemorySegment memory, DataType type, long index) {
    return switch (type) {
      case INT32 -> memory.getAtIndex(JAVA_INT, index);
      case INT64 -> memory.getAtIndex(JAVA_LONG, index);
      case INT16 -> memory.getAtIndex(JAVA_SHORT, index);
      case INT8 -> memory.get(JAVA_BYTE, index);
      case BOOL, UINT8 -> Byte.toUnsignedLong(memory.get(JAVA_BYTE, index));
      case FLOAT16, BFLOAT16, FLOAT32, FLOAT64 -> whole(getDouble(memory, type, index), index);
    };
  }

  public static double getDouble(MemorySegment memory, DataType type, long index) {
    return switch (type) {
      case FLOAT32 -> memory.getAtIndex(JAVA_FLOAT, index);
      case FLOAT64 -> memory.getAtIndex(JAVA_DOUBLE, index);
      case FLOAT16 -> Float.float16ToFloat(memory.getAtIndex(JAVA_SHORT, index));
      case BFLOAT16 -> Float.intBitsToFloat(memory.getAtIndex(JAVA_SHORT, index) << 16);
      case BOOL, INT8, UINT8, INT16, INT32, INT64 -> (double) getLong(memory, type, index);
    };
  }

  static long[] toLongs(MemorySegment memory, DataType type) {
    long[] values = new long[Math.toIntExact(memory.byteSize() / type.bytes())];
    Arrays.setAll(values, i -> getLong(memory, type, i));
    return values;
  }

  static float[] toFloats(MemorySegment memory, DataType type) {
    if (type == DataType.FLOAT32) {
      return memory.toArray(JAVA_FLOAT);
    }
    float[] values = new float[Math.toIntExact(memory.byteSize() / type.bytes())];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) getDouble(memory, type, i);
    }
    return values;
  }

  /** The first values, row by row. */
  static String preview(Tensor tensor) {
    int columns = tensor.columns();
    MemorySegment memory = tensor.segment();
    DataType type = tensor.dataType();
    LongFunction<String> element =
        index ->
            switch (type) {
              case FLOAT64 -> Double.toString(getDouble(memory, type, index));
              case FLOAT16, BFLOAT16, FLOAT32 ->
                  Float.toString((float) getDouble(memory, type, index));
              default -> Long.toString(getLong(memory, type, index));
            };
    return columns == 1
        ? list(tensor.rows(), 8, element)
        : list(tensor.rows(), 3, row -> list(columns, 4, at -> element.apply(row * columns + at)));
  }

  private static String list(long count, int most, LongFunction<String> item) {
    return LongStream.range(0, Math.min(count, most))
        .mapToObj(item)
        .collect(Collectors.joining(", ", "[", count > most ? ", ...]" : "]"));
  }

  private static long whole(double value, long index) {
    if (value != Math.rint(value) || Math.abs(value) >= 0x1.0p63) {
      throw Checks.refuse("element %d is %s; a whole number is needed", index, value);
    }
    return (long) value;
  }
}
