package io.graphflux.files;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.nio.file.Path;

/**
 * How a NumPy file stores one element.
 *
 * @param type what it becomes in memory; unsigned integers that tensors lack take the next size
 * @param bytes its size in the file
 * @param swapped whether its byte order differs from the machine's
 * @param kind NumPy's letter: b, i, u, f, or V for raw bytes
 */
record NpyType(DataType type, int bytes, boolean swapped, char kind) {
  private static final char NATIVE = ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN ? '>' : '<';

  static NpyType parse(Path path, String descr) {
    boolean marked = !descr.isEmpty() && "<>|=".indexOf(descr.charAt(0)) >= 0;
    String code = marked ? descr.substring(1) : descr;
    if (code.startsWith("O")) {
      throw Checks.refuse(
          "%s holds pickled Python objects, which are never loaded; save an array of numbers with rows of one length",
          path);
    }
    DataType type =
        switch (code) {
          case "b1" -> DataType.BOOL;
          case "i1" -> DataType.INT8;
          case "u1" -> DataType.UINT8;
          case "i2" -> DataType.INT16;
          case "i4", "u2" -> DataType.INT32;
          case "i8", "u4", "u8" -> DataType.INT64;
          case "f2" -> DataType.FLOAT16;
          case "V2" -> DataType.BFLOAT16;
          case "f4" -> DataType.FLOAT32;
          case "f8" -> DataType.FLOAT64;
          default ->
              throw Checks.refuse(
                  "%s has the dtype '%s'; convert it with astype() to bool, an integer type, float16, float32 or float64",
                  path, Io.excerpt(descr));
        };
    int bytes = code.charAt(1) - '0';
    boolean swapped = bytes > 1 && descr.charAt(0) == (NATIVE == '<' ? '>' : '<');
    return new NpyType(type, bytes, swapped, code.charAt(0));
  }

  /** NumPy has no bfloat16, so its bits are written as uint16. */
  static String descrOf(DataType type) {
    char kind =
        switch (type) {
          case BOOL -> 'b';
          case UINT8, BFLOAT16 -> 'u';
          case INT8, INT16, INT32, INT64 -> 'i';
          case FLOAT16, FLOAT32, FLOAT64 -> 'f';
        };
    return (type.bytes() == 1 ? "|" : String.valueOf(NATIVE)) + kind + type.bytes();
  }

  /** Whether the file's bytes are already a tensor's. */
  boolean isNative() {
    return !swapped && bytes == type.bytes() && !(kind == 'u' && bytes == 8);
  }

  /** The element at {@code index}: an integer's value, or a float's bits. */
  long get(MemorySegment raw, long index) {
    long bits =
        switch (bytes) {
          case 1 -> raw.get(JAVA_BYTE, index);
          case 2 -> raw.getAtIndex(JAVA_SHORT_UNALIGNED, index);
          case 4 -> raw.getAtIndex(JAVA_INT_UNALIGNED, index);
          default -> raw.getAtIndex(JAVA_LONG_UNALIGNED, index);
        };
    int spare = Long.SIZE - Byte.SIZE * bytes;
    long top = swapped ? Long.reverseBytes(bits) : bits << spare;
    return kind == 'u' ? top >>> spare : top >> spare;
  }

  void set(MemorySegment tensor, long index, long bits) {
    switch (type.bytes()) {
      case 1 -> tensor.set(JAVA_BYTE, index, (byte) bits);
      case 2 -> tensor.setAtIndex(JAVA_SHORT, index, (short) bits);
      case 4 -> tensor.setAtIndex(JAVA_INT, index, (int) bits);
      default -> tensor.setAtIndex(JAVA_LONG, index, bits);
    }
  }
}
