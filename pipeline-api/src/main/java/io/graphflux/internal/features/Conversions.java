package io.graphflux.internal.features;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.memory.Elements;
import io.graphflux.internal.memory.Ids;
import java.lang.foreign.MemorySegment;

/** Copies elements between host tensors of different types. */
public final class Conversions {
  /** Loops over small arrays stay in the first-level cache, and the compiler vectorises them. */
  private static final int BLOCK = 2048;

  private record Blocks(float[] floats, short[] shorts, byte[] bytes) {}

  private static final ThreadLocal<Blocks> BLOCKS =
      ThreadLocal.withInitial(
          () -> new Blocks(new float[BLOCK], new short[BLOCK], new byte[BLOCK]));

  private Conversions() {}

  /** Fills an int32, int64 or float32 tensor; for integers the values must be whole and fit. */
  public static void convert(Tensor from, Tensor to) {
    if (to.dataType() == DataType.FLOAT32) {
      toFloats(from, to, 1);
      return;
    }
    MemorySegment in = from.segment();
    Ids integers = new Ids(to);
    for (long i = 0, count = from.rows() * from.columns(); i < count; i++) {
      integers.set(i, Elements.getLong(in, from.dataType(), i));
    }
  }

  /** {@code to = from * scale}. The input may lie at the end of the output's own memory. */
  public static void toFloats(Tensor from, Tensor to, float scale) {
    MemorySegment in = from.segment();
    MemorySegment out = to.segment();
    DataType type = from.dataType();
    float[] floats = BLOCKS.get().floats();
    short[] shorts = BLOCKS.get().shorts();
    byte[] bytes = BLOCKS.get().bytes();
    for (long first = 0, total = from.rows() * from.columns(); first < total; first += BLOCK) {
      int count = (int) Math.min(BLOCK, total - first);
      switch (type) {
        case FLOAT16 -> {
          MemorySegment.copy(in, JAVA_SHORT, first * Short.BYTES, shorts, 0, count);
          widenFloat16(shorts, floats, scale);
        }
        case BFLOAT16 -> {
          MemorySegment.copy(in, JAVA_SHORT, first * Short.BYTES, shorts, 0, count);
          widenBfloat16(shorts, floats, scale);
        }
        case INT8 -> {
          MemorySegment.copy(in, JAVA_BYTE, first, bytes, 0, count);
          widenInt8(bytes, floats, scale);
        }
        default -> {
          for (int i = 0; i < count; i++) {
            floats[i] = (float) Elements.getDouble(in, type, first + i) * scale;
          }
        }
      }
      MemorySegment.copy(floats, 0, out, JAVA_FLOAT, first * Float.BYTES, count);
    }
  }

  /**
   * {@code to = from / scale}, rounded to nearest; a value that the type cannot hold is refused.
   */
  public static void fromFloats(Tensor from, Tensor to, float scale) {
    MemorySegment in = from.segment();
    MemorySegment out = to.segment();
    DataType type = to.dataType();
    for (long i = 0, count = from.rows() * from.columns(); i < count; i++) {
      float given = in.getAtIndex(JAVA_FLOAT, i);
      float value = given / scale;
      long whole = (long) Math.rint(value);
      switch (type) {
        case FLOAT16 -> out.setAtIndex(JAVA_SHORT, i, Float.floatToFloat16(value));
        case BFLOAT16 -> out.setAtIndex(JAVA_SHORT, i, toBfloat16(value));
        case FLOAT32 -> out.setAtIndex(JAVA_FLOAT, i, value);
        case FLOAT64 -> out.setAtIndex(JAVA_DOUBLE, i, value);
        case BOOL -> out.set(JAVA_BYTE, i, (byte) (whole & 1));
        case INT8, UINT8 -> out.set(JAVA_BYTE, i, (byte) whole);
        case INT16 -> out.setAtIndex(JAVA_SHORT, i, (short) whole);
        case INT32 -> out.setAtIndex(JAVA_INT, i, (int) whole);
        case INT64 -> out.setAtIndex(JAVA_LONG, i, whole);
      }
      double stored = Elements.getDouble(out, type, i);
      if (type.isFloat()
          ? Float.isFinite(given) && !Double.isFinite(stored)
          : stored != Math.rint(value)) {
        throw Checks.refuse(
            "update: row %d has the value %s, which does not fit the feature's %s; use a wider type"
                + " or a larger scale",
            i / from.columns(), given, type);
      }
    }
  }

  private static short toBfloat16(float value) {
    int bits = Float.floatToIntBits(value);
    return (short) ((bits + 0x7FFF + (bits >>> 16 & 1)) >>> 16);
  }

  private static void widenFloat16(short[] in, float[] out, float scale) {
    for (int i = 0; i < BLOCK; i++) {
      out[i] = Float.float16ToFloat(in[i]) * scale;
    }
  }

  private static void widenBfloat16(short[] in, float[] out, float scale) {
    for (int i = 0; i < BLOCK; i++) {
      out[i] = Float.intBitsToFloat(in[i] << 16) * scale;
    }
  }

  private static void widenInt8(byte[] in, float[] out, float scale) {
    for (int i = 0; i < BLOCK; i++) {
      out[i] = in[i] * scale;
    }
  }
}
