package io.graphflux.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.graphflux.device.DataType;
import io.graphflux.internal.files.Positioned;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * Writes a new NumPy file from start to end, on one thread: put the values in C order, call {@link
 * #finish}, and close it. It takes no room that the disk lacks.
 */
public final class NpyStream implements AutoCloseable {
  private final FileChannel file;
  private final ByteBuffer buffer = ByteBuffer.allocate(1 << 18).order(ByteOrder.nativeOrder());
  private final long start;
  private final long size;
  private long position;

  public NpyStream(Path path, DataType type, long... shape) throws IOException {
    byte[] header = NpyHeader.encode(type, shape);
    double bytes = LongStream.of(shape).asDoubleStream().reduce(type.bytes(), (a, b) -> a * b);
    Io.requireRoom(path, bytes, "an array of the shape " + Arrays.toString(shape));
    start = header.length;
    size = start + (long) bytes;
    file = FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    buffer.put(header);
  }

  /** What comes before the values, for a file that is written some other way. */
  public static byte[] header(DataType type, long... shape) {
    return NpyHeader.encode(type, shape);
  }

  /** A scratch file of int32 pairs, as many as are put before {@link #finishPairs}. */
  public static NpyStream ofPairs(Path path) throws IOException {
    return new NpyStream(path, DataType.INT32, 2, 0);
  }

  /** Gives the pairs the shape (2, N) in Fortran's order, whose header is as long for any N. */
  public void finishPairs() throws IOException {
    flush();
    byte[] header = NpyHeader.encode(DataType.INT32, 2, (position - start) / (2 * Integer.BYTES));
    String fortran = new String(header, ISO_8859_1).replace("False", "True ");
    Positioned.write(file, 0, MemorySegment.ofArray(fortran.getBytes(ISO_8859_1)));
  }

  /** The buffer to put the next value in. */
  public ByteBuffer next() throws IOException {
    if (buffer.remaining() < Long.BYTES) {
      flush();
    }
    return buffer;
  }

  /** Writes zeros up to a byte of the values, or to their end. */
  public void padTo(long offset) throws IOException {
    for (long end = Math.min(size - start, offset) + start; position + buffer.position() < end; ) {
      int count = (int) Math.min(next().remaining(), end - position - buffer.position());
      Arrays.fill(buffer.array(), buffer.position(), buffer.position() + count, (byte) 0);
      buffer.position(buffer.position() + count);
    }
  }

  public void put(byte[] bytes) throws IOException {
    for (byte unit : bytes) {
      next().put(unit);
    }
  }

  public void put(float[] values) throws IOException {
    for (float value : values) {
      next().putFloat(value);
    }
  }

  public void write(MemorySegment bytes) throws IOException {
    if (bytes.isNative()) {
      flush();
      Positioned.write(file, position, bytes);
      position += bytes.byteSize();
      return;
    }
    // A channel takes no array but one of bytes.
    for (long done = 0; done < bytes.byteSize(); ) {
      int count = (int) Math.min(next().remaining(), bytes.byteSize() - done);
      MemorySegment.copy(bytes, done, MemorySegment.ofBuffer(buffer), 0, count);
      buffer.position(buffer.position() + count);
      done += count;
    }
  }

  /** Makes the file durable, once it has all its values. */
  public void finish() throws IOException {
    flush();
    if (position != size) {
      throw new IllegalStateException("wrote " + position + " bytes of an array of " + size);
    }
    file.force(true);
  }

  private void flush() throws IOException {
    Positioned.write(file, position, MemorySegment.ofBuffer(buffer.flip()));
    position += buffer.limit();
    buffer.clear();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
