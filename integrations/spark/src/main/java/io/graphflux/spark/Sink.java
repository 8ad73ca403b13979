package io.graphflux.spark;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Buffered little-endian output. Its creator closes the stream. */
final class Sink {
  private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
  private final OutputStream out;

  Sink(OutputStream out) {
    this.out = out;
  }

  void putInt(int value) throws IOException {
    room().putInt(value);
  }

  void putLong(long value) throws IOException {
    room().putLong(value);
  }

  void putFloat(float value) throws IOException {
    room().putFloat(value);
  }

  /** The stream itself, with all earlier values written to it. */
  OutputStream drained() throws IOException {
    out.write(buffer.array(), 0, buffer.position());
    buffer.clear();
    return out;
  }

  private ByteBuffer room() throws IOException {
    if (buffer.remaining() < Long.BYTES) {
      drained();
    }
    return buffer;
  }
}
