package io.graphflux.internal.memory;

import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.internal.memory.RawMemory.Slab;
import io.netty.buffer.ByteBuf;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Cleaner;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lease: one shared arena over pooled slabs. Closing makes every view throw, on every thread, and
 * only then do the slabs go back. Tensors check the lease, so the arena itself is closed only if
 * someone may hold a segment; see {@link BriefAccess}. A lease that is dropped unclosed is closed
 * by a cleaner, or by whoever needs its memory, and reported if it held pooled memory.
 */
public final class TensorLease implements Lease {
  private static final Cleaner CLEANER = Cleaner.create();

  /** Small tensors share a chunk, which spares the pool most of its traffic. */
  private static final long CHUNK_BYTES = 256 << 10;

  private static final long ALIGNMENT = 256;

  final Holdings holdings;

  private final Cleaner.Cleanable cleanable;
  private final List<TableSlab> tables = new ArrayList<>();
  private final Map<Object, Object> held = new HashMap<>();
  private @Nullable Device chunkDevice;
  private long chunkAddress;
  private long chunkEnd;
  private volatile long bytes;

  public TensorLease() {
    this("a lease");
  }

  /** {@code name} is what the report of a leak calls it. */
  public TensorLease(String name) {
    holdings = new Holdings(this, name);
    cleanable = CLEANER.register(this, holdings::closeDropped);
    Ledger.ALL.add(holdings);
  }

  public static TensorLease of(Lease lease) {
    return (TensorLease) lease;
  }

  @Override
  public synchronized DenseTensor allocate(Device device, DataType type, long rows, int columns) {
    long size = DenseTensor.sizeOf(type, rows, columns);
    requireOpen();
    long address;
    if (size > CHUNK_BYTES / 4) {
      address = take(device, size).address();
    } else {
      if (!device.equals(chunkDevice) || chunkAddress + size >= chunkEnd) {
        Slab chunk = take(device, CHUNK_BYTES);
        chunkDevice = device;
        chunkAddress = chunk.address();
        chunkEnd = chunkAddress + chunk.bytes();
      }
      address = chunkAddress;
      chunkAddress += (size + ALIGNMENT - 1) & -ALIGNMENT;
    }
    bytes += size;
    return view(device, address, type, rows, columns);
  }

  @Override
  public synchronized DenseTensor allocateTable(
      Device device, DataType type, long rows, int columns) {
    // What is derived from a table may keep its segment, whenever that is first needed.
    holdings.expose();
    SlabPool pool = Backend.of(device).pool();
    Slab slab = pool.takeTable(DenseTensor.sizeOf(type, rows, columns));
    TableSlab table = new TableSlab(pool, slab);
    onClose(table::release);
    tables.add(table);
    return view(device, slab.address(), type, rows, columns);
  }

  @Override
  public DenseTensor copy(Tensor source, Device device) {
    DenseTensor copy = allocate(device, source.dataType(), source.rows(), source.columns());
    copy.copyFrom(source);
    return copy;
  }

  @Override
  public Tensor wrap(ByteBuf buffer, DataType type, long rows, int columns) {
    return CheckedByteBuf.wrap(buffer, type, rows, columns, this);
  }

  @Override
  public <T> T once(Object key, Class<T> type, Supplier<? extends T> make) {
    // Not the lease's own lock, so that closing never waits for a store.
    synchronized (held) {
      requireOpen();
      Object value = held.get(key);
      if (value == null) {
        value = requireNonNull(make.get());
        if (value instanceof AutoCloseable resource) {
          onClose(() -> close(resource));
        }
        held.put(key, value);
      }
      return type.cast(value);
    }
  }

  /** The tensor itself if it is on {@code device}, otherwise a copy there. */
  public Tensor on(Device device, Tensor tensor) {
    return tensor.device().equals(device) ? tensor : copy(tensor, device);
  }

  /** The tensor itself if Java code can read it, otherwise a copy on the CPU. */
  public Tensor onHost(Tensor tensor) {
    return Backend.of(tensor.device()).onHost() ? tensor : copy(tensor, Device.cpu());
  }

  /** The table itself if it is on {@code device}, otherwise a long-lived one there. */
  public Tensor place(Tensor table, Device device) {
    return table.device().equals(device)
        ? table
        : Backend.of(device).place(DenseTensor.of(table), this);
  }

  /**
   * The slab from {@link #allocateTable} that holds {@code address}, if there is one. It stays
   * allocated, even after this lease closes, until the caller releases it.
   */
  public synchronized Optional<TableSlab> shareTable(long address) {
    requireOpen();
    return tables.stream().filter(table -> table.holds(address)).findFirst().map(TableSlab::retain);
  }

  /** The arena that closes with this lease, for mapping files. */
  public Arena arena() {
    holdings.expose();
    return holdings.arena;
  }

  @Override
  public void onClose(Runnable action) {
    holdings.add(action);
  }

  /** The lease's fence, made on first use. */
  public Fence fence(Supplier<? extends Fence> factory) {
    return holdings.fence(factory);
  }

  /** The bytes of the pooled tensors allocated so far. */
  public long bytes() {
    return bytes;
  }

  /** The bytes that those tensors take from the pools. */
  public long slabBytes() {
    return holdings.slabBytes();
  }

  public boolean isOpen() {
    return holdings.isOpen();
  }

  public void requireOpen() {
    holdings.requireOpen();
  }

  @Override
  public synchronized void close() {
    holdings.close();
    cleanable.clean();
  }

  private static void close(AutoCloseable resource) {
    try {
      resource.close();
    } catch (Exception e) {
      throw new IllegalStateException("cannot close " + resource + ", which a lease held", e);
    }
  }

  private Slab take(Device device, long size) {
    SlabPool pool = Backend.of(device).pool();
    Slab slab = pool.take(size);
    holdings.addPooled(slab.bytes(), () -> pool.give(slab));
    return slab;
  }

  /** Memory that the caller keeps valid until this lease has closed. */
  public DenseTensor view(Device device, long address, DataType type, long rows, int columns) {
    MemorySegment memory =
        MemorySegment.ofAddress(address)
            .reinterpret(DenseTensor.sizeOf(type, rows, columns), holdings.arena, null);
    return new DenseTensor(Backend.of(device), memory, type, rows, columns, this);
  }
}
