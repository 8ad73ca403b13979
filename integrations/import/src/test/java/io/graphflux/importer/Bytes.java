package io.graphflux.importer;

import io.graphflux.device.DataType;
import io.graphflux.files.NpyStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The bytes of small files in binary formats. */
final class Bytes {
  private Bytes() {}

  static byte[] of(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(of(text));
    }
    return bytes.toByteArray();
  }

  static byte[] zip(Map<String, byte[]> files) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream out = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, byte[]> file : new TreeMap<>(files).entrySet()) {
        out.putNextEntry(new ZipEntry(file.getKey()));
        out.write(file.getValue());
      }
    }
    return bytes.toByteArray();
  }

  /** An array of int32, int64 or float64: a vector if {@code rows} is 0. */
  static byte[] npy(DataType type, int rows, double... values) {
    byte[] header =
        rows == 0
            ? NpyStream.header(type, values.length)
            : NpyStream.header(type, rows, values.length / rows);
    ByteBuffer bytes =
        ByteBuffer.allocate(header.length + type.bytes() * values.length)
            .order(ByteOrder.nativeOrder())
            .put(header);
    for (double value : values) {
      switch (type) {
        case INT32 -> bytes.putInt((int) value);
        case INT64 -> bytes.putLong((long) value);
        default -> bytes.putDouble(value);
      }
    }
    return bytes.array();
  }

  static byte[] ints(double... values) {
    return npy(DataType.INT32, 0, values);
  }

  /** The 3 x 3 matrix with the entries (0, 1), (1, 0) and (2, 1), or its transpose for "csc". */
  static byte[] sparse(String format) throws IOException {
    return zip(
        Map.of(
            "format.npy",
            of("header\n" + format),
            "shape.npy",
            ints(3, 3),
            "data.npy",
            ints(1, 1, 1),
            "indptr.npy",
            ints(0, 1, 2, 3),
            "indices.npy",
            ints(1, 0, 1),
            "row.npy",
            ints(0, 1, 2),
            "col.npy",
            ints(1, 0, 1)));
  }
}
