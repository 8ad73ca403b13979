package io.graphflux.spark;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Buffered little-endian output. Its creator closes the stream. */
final class Sink {
  /** Fills a file. */
  interface Body {
    void write(Sink out) throws IOException;
  }

  private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16).order(ByteOrder.LITTLE_ENDIAN);
  private final OutputStream out;

  Sink(OutputStream out) {
    this.out = out;
  }

  /** The stream itself, with all earlier values written to it. */
  OutputStream drained() throws IOException {
    out.write(buffer.array(), 0, buffer.position());
    buffer.clear();
    return out;
  }

  /** The buffer to put the next value in. */
  ByteBuffer next() throws IOException {
    if (buffer.remaining() < Long.BYTES) {
      drained();
    }
    return buffer;
  }
}
