package io.graphflux.internal.store;

import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureRows;
import io.graphflux.files.Io;
import io.graphflux.files.NpyFile;
import io.graphflux.internal.memory.TensorLease;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Reads rows from a file with direct I/O, so that neither the process nor the page cache grows with
 * the table. A request's reads are sorted and merged, and many are in flight at once, on threads of
 * this feature that end when idle and that nobody else can interrupt.
 *
 * <p>The JDK aligns direct reads to the file system's block. A network file system gives its
 * transfer size as that, often a mebibyte, so there plain reads of pages move far less.
 */
public final class DiskFeature implements StoredFeature {
  private static final int IN_FLIGHT = 32;
  private static final int READ_BYTES = 256 << 10;
  private static final long MOST_ROW_BYTES = 16 << 20;
  private static final int PAGE = 4 << 10;
  private static final int LARGEST_DIRECT_BLOCK = 16 << 10;

  private final NpyFile file;
  private final FileChannel channel;
  private final ReadPlan.Geometry geometry;
  private final TensorLease lease;
  private final Queue<MemorySegment> buffers = new ConcurrentLinkedQueue<>();
  private final ThreadPoolExecutor readers =
      new ThreadPoolExecutor(
          IN_FLIGHT,
          IN_FLIGHT,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().daemon().name("graphflux-disk-", 1).factory());

  private DiskFeature(NpyFile file, FileChannel channel, int block, TensorLease lease) {
    this.file = file;
    this.channel = channel;
    this.lease = lease;
    long rowBytes = file.columns() * file.type().bytes();
    long blocks = Math.ceilDiv(Math.max(READ_BYTES, rowBytes + block), block);
    geometry = new ReadPlan.Geometry(file.dataOffset(), rowBytes, block, (int) (blocks * block));
    readers.allowCoreThreadTimeOut(true);
  }

  /** Opens a mappable file, until {@code lease} closes. */
  public static Feature open(NpyFile file, TensorLease lease) {
    if (file.columns() * file.type().bytes() > MOST_ROW_BYTES) {
      throw Checks.refuse(
          "%s has rows of more than %d bytes, the limit for direct reads; map it instead",
          file.path(), MOST_ROW_BYTES);
    }
    try {
      return open(file, Files.getFileStore(file.path()).getBlockSize(), lease);
    } catch (IOException | UnsupportedOperationException | ReflectiveOperationException e) {
      throw Checks.refuse(
          "%s cannot be opened for direct reads (%s); map it instead, or move it to a local disk",
          file.path(), e.getMessage());
    }
  }

  static Feature open(NpyFile file, long block, TensorLease lease)
      throws IOException, ReflectiveOperationException {
    boolean direct = block <= LARGEST_DIRECT_BLOCK;
    FileChannel channel =
        direct
            ? file.reopen(StandardOpenOption.READ, direct())
            : file.reopen(StandardOpenOption.READ);
    lease.onClose(() -> close(channel));
    return new DiskFeature(file, channel, direct ? (int) block : PAGE, lease);
  }

  @Override
  public NpyFile file() {
    return file;
  }

  @Override
  public void read(Tensor ids, Tensor out) {
    lease.requireOpen();
    Tensor _ = FeatureRows.checkedIds("read", this, ids, out);
    for (long first = 0; first < ids.rows() && columns() > 0; first += ReadPlan.MOST_ROWS) {
      long count = Math.min(ReadPlan.MOST_ROWS, ids.rows() - first);
      ReadPlan plan = new ReadPlan(geometry, ids.slice(first, count));
      MemorySegment rows = out.slice(first, count).segment();
      CompletableFuture<?>[] running = new CompletableFuture<?>[(int) Math.min(IN_FLIGHT, count)];
      Arrays.setAll(running, _ -> CompletableFuture.runAsync(() -> drain(plan, rows), readers));
      try {
        // Waits for all, even after a failure, so that none writes to `out` later.
        CompletableFuture.allOf(running).join();
      } catch (CompletionException e) {
        lease.requireOpen();
        throw e.getCause() instanceof RuntimeException failure ? failure : e;
      }
    }
  }

  private void drain(ReadPlan plan, MemorySegment out) {
    MemorySegment buffer =
        Objects.requireNonNullElseGet(
            buffers.poll(), () -> Arena.ofAuto().allocate(geometry.mostBytes(), geometry.block()));
    ByteBuffer window = buffer.asByteBuffer();
    long rowBytes = geometry.rowBytes();
    try {
      for (ReadPlan.Read read = plan.take(); read != null; read = plan.take()) {
        fill(
            window.clear().limit(read.bytes()),
            read.position(),
            plan.position(read.to() - 1) + rowBytes);
        for (int place = read.from(); place < read.to(); place++) {
          MemorySegment.copy(
              buffer,
              plan.position(place) - read.position(),
              out,
              plan.outputRow(place) * rowBytes,
              rowBytes);
        }
      }
    } catch (IOException e) {
      throw Io.cannotRead(file.path(), e);
    } finally {
      plan.abandon();
      buffers.add(buffer);
    }
  }

  /** The file's last block may be short, so this stops at {@code needed}, not at the limit. */
  private void fill(ByteBuffer window, long position, long needed) throws IOException {
    while (position + window.position() < needed) {
      if (window.position() % geometry.block() != 0
          || channel.read(window, position + window.position()) <= 0) {
        throw new EOFException("it was cut to " + channel.size() + " bytes while open");
      }
    }
  }

  /**
   * The JDK exports this option, but naming it draws a compiler warning that nothing suppresses.
   */
  private static OpenOption direct() throws ReflectiveOperationException {
    return (OpenOption)
        Class.forName("com.sun.nio.file.ExtendedOpenOption").getField("DIRECT").get(null);
  }

  private static void close(FileChannel channel) {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
