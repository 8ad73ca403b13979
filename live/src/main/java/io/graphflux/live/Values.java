package io.graphflux.live;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.util.OptionalLong;

/** The numbers in a row, which may lie in an array of bytes. */
final class Values {
  private Values() {}

  /** The number, if it is whole and fits 64 bits. */
  static OptionalLong whole(Number value) {
    try {
      return OptionalLong.of(
          switch (value) {
            case Long _, Integer _ -> value.longValue();
            case Float _, Double _ -> new BigDecimal(value.doubleValue()).longValueExact();
            default -> new BigDecimal(value.toString()).longValueExact();
          });
    } catch (ArithmeticException | NumberFormatException _) {
      return OptionalLong.empty();
    }
  }

  static long getLong(MemorySegment row, DataType type, long i) {
    return switch (type) {
      case INT64 -> row.getAtIndex(JAVA_LONG_UNALIGNED, i);
      case INT32 -> row.getAtIndex(JAVA_INT_UNALIGNED, i);
      case INT16 -> row.getAtIndex(JAVA_SHORT_UNALIGNED, i);
      case INT8 -> row.get(JAVA_BYTE, i);
      case UINT8, BOOL -> Byte.toUnsignedLong(row.get(JAVA_BYTE, i));
      default -> {
        double value = getDouble(row, type, i);
        yield whole(value)
            .orElseThrow(
                () -> Checks.refuse("a time is %s; give whole numbers, in a smaller unit", value));
      }
    };
  }

  static double getDouble(MemorySegment row, DataType type, long i) {
    return switch (type) {
      case FLOAT64 -> row.getAtIndex(JAVA_DOUBLE_UNALIGNED, i);
      case FLOAT32 -> row.getAtIndex(JAVA_FLOAT_UNALIGNED, i);
      case FLOAT16 -> Float.float16ToFloat(row.getAtIndex(JAVA_SHORT_UNALIGNED, i));
      case BFLOAT16 -> Float.intBitsToFloat(row.getAtIndex(JAVA_SHORT_UNALIGNED, i) << 16);
      default -> (double) getLong(row, type, i);
    };
  }

  /** Keeps as many bits as the type has. */
  static void setLong(MemorySegment row, DataType type, long i, long value) {
    switch (type) {
      case INT64 -> row.setAtIndex(JAVA_LONG_UNALIGNED, i, value);
      case INT32 -> row.setAtIndex(JAVA_INT_UNALIGNED, i, (int) value);
      case INT16 -> row.setAtIndex(JAVA_SHORT_UNALIGNED, i, (short) value);
      default -> row.set(JAVA_BYTE, i, (byte) (type == DataType.BOOL ? value & 1 : value));
    }
  }

  /** Rounds to the nearest value of a floating-point type. */
  static void setDouble(MemorySegment row, DataType type, long i, double value) {
    float near = (float) value;
    int bits = Float.floatToIntBits(near);
    switch (type) {
      case FLOAT64 -> row.setAtIndex(JAVA_DOUBLE_UNALIGNED, i, value);
      case FLOAT32 -> setLong(row, DataType.INT32, i, bits);
      case FLOAT16 -> setLong(row, DataType.INT16, i, Float.floatToFloat16(near));
      default -> setLong(row, DataType.INT16, i, (bits + 0x7FFF + (bits >>> 16 & 1)) >>> 16);
    }
  }
}
