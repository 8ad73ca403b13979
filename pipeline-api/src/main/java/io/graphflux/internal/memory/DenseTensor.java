package io.graphflux.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.netty.buffer.ByteBuf;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Tensor}. Off the host, its segment is only an address range. */
public final class DenseTensor implements Tensor {
  private final Backend device;
  private final MemorySegment memory;
  private final DataType type;
  private final long rows;
  private final int columns;
  private final @Nullable TensorLease lease;
  private @Nullable Runnable check;

  /** The tensor keeps {@code lease} reachable, so that no cleaner frees memory that is in use. */
  public DenseTensor(
      Backend device,
      MemorySegment memory,
      DataType type,
      long rows,
      int columns,
      @Nullable TensorLease lease) {
    this.device = device;
    this.memory = memory;
    this.type = type;
    this.rows = rows;
    this.columns = columns;
    this.lease = lease;
  }

  /** Runs {@code test} before each use of this new tensor and its views, as a mapped file needs. */
  public DenseTensor checkedBy(@Nullable Runnable test) {
    check = test;
    return this;
  }

  public static DenseTensor of(Tensor tensor) {
    return (DenseTensor) tensor;
  }

  static long sizeOf(DataType type, long rows, int columns) {
    if (rows < 0 || columns < 0 || rows > Long.MAX_VALUE / 16 / Math.max(1, columns)) {
      throw Checks.refuse(
          "a tensor cannot have %d rows and %d columns; check its shape", rows, columns);
    }
    return rows * columns * type.bytes();
  }

  @Override
  public DataType dataType() {
    return type;
  }

  @Override
  public long rows() {
    return rows;
  }

  @Override
  public int columns() {
    return columns;
  }

  @Override
  public Backend device() {
    return device;
  }

  public long rowBytes() {
    return (long) columns * type.bytes();
  }

  /** The owner, or null for memory that the user or the garbage collector owns. */
  public @Nullable TensorLease lease() {
    return lease;
  }

  /** The address of the first element, on whichever device. */
  public long address() {
    requireAlive();
    return memory.address();
  }

  /** Fills this tensor from one of the same size on any device. */
  public void copyFrom(Tensor source) {
    if (source.bytes() != bytes()) {
      throw Checks.refuse("cannot copy %s into %s; their sizes must match", source, this);
    }
    DenseTensor from = of(source);
    (from.device.onHost() ? device : from.device).copy(from, this);
  }

  @Override
  public DenseTensor slice(long from, long count) {
    Objects.checkFromIndexSize(from, count, rows);
    return new DenseTensor(
            device,
            memory.asSlice(from * rowBytes(), count * rowBytes()),
            type,
            count,
            columns,
            lease)
        .checkedBy(check);
  }

  @Override
  public DenseTensor reshape(long rows, int columns) {
    if (sizeOf(type, rows, columns) != bytes()) {
      throw Checks.refuse(
          "cannot reshape %s to %d x %d; keep the number of elements", this, rows, columns);
    }
    return new DenseTensor(device, memory, type, rows, columns, lease).checkedBy(check);
  }

  public DenseTensor readOnly() {
    return new DenseTensor(device, memory.asReadOnly(), type, rows, columns, lease)
        .checkedBy(check);
  }

  /** The last bytes of this tensor, as one of the same shape and a type that is no wider. */
  public DenseTensor endAs(DataType narrow) {
    MemorySegment end = memory.asSlice(bytes() - sizeOf(narrow, rows, columns));
    return new DenseTensor(device, end, narrow, rows, columns, lease).checkedBy(check);
  }

  @Override
  public MemorySegment segment() {
    requireAlive();
    if (!device.onHost()) {
      throw new IllegalStateException(
          "Java cannot read " + this + "; add copyTo(Device.cpu()), or copy it with a Lease");
    }
    device.awaitHostAccess(this);
    if (lease != null) {
      lease.holdings.lend();
    }
    return memory;
  }

  @Override
  public ByteBuf byteBuf() {
    return CheckedByteBuf.over(this, false);
  }

  @Override
  public ByteBuf retainedByteBuf() {
    return CheckedByteBuf.over(this, true);
  }

  @Override
  public long getLong(long row, int column) {
    return isExposed()
        ? Elements.getLong(segment(), type, index(row, column))
        : BriefAccess.call(() -> Elements.getLong(segment(), type, index(row, column)));
  }

  @Override
  public float getFloat(long row, int column) {
    return (float) getDouble(row, column);
  }

  @Override
  public double getDouble(long row, int column) {
    return isExposed()
        ? Elements.getDouble(segment(), type, index(row, column))
        : BriefAccess.call(() -> Elements.getDouble(segment(), type, index(row, column)));
  }

  @Override
  public void setFloat(long row, int column, float value) {
    if (type != DataType.FLOAT32) {
      throw new IllegalStateException(
          "setFloat needs float32, not " + this + "; write through segment()");
    }
    segment().setAtIndex(JAVA_FLOAT, index(row, column), value);
  }

  @Override
  public void setLong(long row, int column, long value) {
    switch (type) {
      case INT32 -> segment().setAtIndex(JAVA_INT, index(row, column), Math.toIntExact(value));
      case INT64 -> segment().setAtIndex(JAVA_LONG, index(row, column), value);
      default ->
          throw new IllegalStateException(
              "setLong needs int32 or int64, not " + this + "; write through segment()");
    }
  }

  @Override
  public void write(long row, MemorySegment values) {
    long size = values.byteSize();
    if (size % Math.max(1, rowBytes()) != 0) {
      throw Checks.refuse(
          "write: %d bytes are no whole rows of %s; give %d for each", size, shape(), rowBytes());
    }
    long offset = Objects.checkIndex(row, rows + 1) * rowBytes();
    BriefAccess.run(() -> MemorySegment.copy(values, 0, segment(), offset, size));
  }

  @Override
  public int[] toIntArray() {
    return type == DataType.INT32
        ? BriefAccess.call(() -> segment().toArray(JAVA_INT))
        : Arrays.stream(toLongArray()).mapToInt(Math::toIntExact).toArray();
  }

  @Override
  public long[] toLongArray() {
    return BriefAccess.call(() -> Elements.toLongs(segment(), type));
  }

  @Override
  public float[] toFloatArray() {
    return BriefAccess.call(() -> Elements.toFloats(segment(), type));
  }

  @Override
  public String toString() {
    try {
      return device.onHost() ? shape() + " " + Elements.preview(this) : shape();
    } catch (RuntimeException _) {
      return shape() + ", closed";
    }
  }

  public String shape() {
    return type + "[" + rows + " x " + columns + "] on " + device.name();
  }

  private boolean isExposed() {
    return lease == null || lease.holdings.isExposed();
  }

  private long index(long row, int column) {
    return Objects.checkIndex(row, rows) * columns + Objects.checkIndex(column, columns);
  }

  /** After a read, this also tells that a mapped file was whole throughout it. */
  public void requireAlive() {
    if (!memory.scope().isAlive() || (lease != null && !lease.isOpen())) {
      throw Holdings.closedError();
    }
    if (check != null) {
      check.run();
    }
  }
}
