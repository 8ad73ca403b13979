package io.graphflux.internal.dataset;

import io.graphflux.device.Tensor;
import io.graphflux.features.Feature;
import io.graphflux.internal.files.Io;
import io.graphflux.internal.files.NpyFile;
import io.graphflux.internal.memory.TensorLease;
import io.graphflux.internal.store.FeatureView;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;

/**
 * The rows of a mapped file, whose length is checked after each read. When a file is cut short,
 * only whole pages fault: the rest of its last page reads as zeros.
 */
public final class MappedFeature extends FeatureView {
  private final NpyFile file;
  private final TensorLease lease;

  /** Not a channel, which locks to give its size and is closed by any reader's interrupt. */
  private final RandomAccessFile handle;

  private MappedFeature(NpyFile file, RandomAccessFile handle, TensorLease lease) {
    super(Feature.of(file.map(lease)));
    this.file = file;
    this.lease = lease;
    this.handle = handle;
  }

  /** Maps a mappable file, until {@code lease} closes. */
  public static Feature open(NpyFile file, TensorLease lease) {
    try {
      RandomAccessFile handle = new RandomAccessFile(file.path().toFile(), "r");
      lease.onClose(() -> close(handle));
      return new MappedFeature(file, handle, lease);
    } catch (IOException e) {
      throw Io.cannotRead(file.path(), e);
    }
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    try {
      source().read(ids, out);
      requireWhole();
    } catch (InternalError fault) {
      requireWhole();
      throw fault;
    }
  }

  @Override
  public void update(Tensor ids, Tensor values) {
    source().update(ids, values);
  }

  private void requireWhole() {
    try {
      long length = handle.length();
      if (length < file.bytes()) {
        throw new EOFException("it was cut short to " + length + " bytes while open");
      }
    } catch (IOException e) {
      lease.requireOpen();
      throw Io.cannotRead(file.path(), e);
    }
  }

  private static void close(RandomAccessFile handle) {
    try {
      handle.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
