package io.graphflux.files;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Lease;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.internal.files.BulkRead;
import io.graphflux.internal.files.Mapping;
import io.graphflux.internal.files.Positioned;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.List;

/**
 * A NumPy file whose header and size have been checked, seen as a matrix: the first axis gives the
 * rows, and the others are flattened into columns. It keeps no file open.
 */
public final class NpyFile {
  private static final int CHUNK_ELEMENTS = 1 << 16;

  private final Path path;
  private final NpyHeader header;
  private final long rows;
  private final long columns;
  private final FileTime modified;

  private NpyFile(Path path, NpyHeader header, long rows, long columns, FileTime modified) {
    this.path = path;
    this.header = header;
    this.rows = rows;
    this.columns = columns;
    this.modified = modified;
  }

  /** Opens a file of numbers. */
  public static NpyFile open(Path path) {
    NpyFile file = inspect(path);
    if (file.header.element().kind() == 'V') {
      throw Checks.refuse(
          "%s holds raw 2-byte values; if they are bfloat16, add \"dtype: bfloat16\" to the feature",
          path);
    }
    return file;
  }

  /** Opens a file of any 2-byte type as the bits of bfloat16 values. */
  public static NpyFile openBfloat16(Path path) {
    NpyFile file = inspect(path);
    NpyHeader old = file.header;
    if (old.element().bytes() != 2 || old.element().kind() == 'f') {
      throw Checks.refuse(
          "%s holds %s, but is listed as bfloat16; save the bits as uint16, or remove the dtype",
          path, file.type());
    }
    NpyType element = new NpyType(DataType.BFLOAT16, 2, old.element().swapped(), 'f');
    NpyHeader header = new NpyHeader(element, old.shape(), old.fortran(), old.dataOffset());
    return new NpyFile(path, header, file.rows, file.columns, file.modified);
  }

  private static NpyFile inspect(Path path) {
    BasicFileAttributes attributes = Io.regularFile(path);
    try {
      NpyHeader header = NpyHeader.read(path);
      long rows = header.shape().getFirst();
      long columns = header.shape().stream().skip(1).reduce(1L, Math::multiplyExact);
      long bytes = Math.multiplyExact(Math.multiplyExact(rows, columns), header.element().bytes());
      long needed = Math.addExact(header.dataOffset(), bytes);
      if (attributes.size() != needed) {
        throw Checks.refuse(
            "%s is %s: it has %d bytes but its shape %s needs %d; restore the file or save it again",
            path,
            attributes.size() < needed ? "cut" : "too long",
            attributes.size(),
            header.shape(),
            needed);
      }
      return new NpyFile(path, header, rows, columns, attributes.lastModifiedTime());
    } catch (ArithmeticException _) {
      throw Checks.refuse("%s has a shape too large for any file; restore the file", path);
    } catch (IOException e) {
      throw Io.cannotRead(path, e);
    }
  }

  /** The same values in C order as one column, however long a row is. */
  public NpyFile flattened() {
    return new NpyFile(path, header, rows * columns, 1, modified);
  }

  public Path path() {
    return path;
  }

  public List<Long> shape() {
    return header.shape();
  }

  public long rows() {
    return rows;
  }

  public long columns() {
    return columns;
  }

  /** Whether the first axis varies fastest in the file. */
  public boolean isFortranOrder() {
    return header.fortran();
  }

  /** The byte of the file at which the values start. */
  public long dataOffset() {
    return header.dataOffset();
  }

  /** The type in memory; unsigned integers that tensors lack take the next size. */
  public DataType type() {
    return header.element().type();
  }

  /** The size of the file, with its header. */
  public long bytes() {
    return header.dataOffset() + rows * columns * header.element().bytes();
  }

  /** The columns, which a tensor counts in an int. */
  public int width() {
    if (columns > Integer.MAX_VALUE) {
      throw Checks.refuse(
          "%s has the shape %s; at most %d values fit in a row, so transpose it",
          path, header.shape(), Integer.MAX_VALUE);
    }
    return (int) columns;
  }

  /** Whether the file's bytes can serve as a tensor without conversion. */
  public boolean isMappable() {
    boolean rowMajor = !header.fortran() || header.shape().size() == 1;
    return header.element().isNative() && rowMajor && header.dataOffset() % type().bytes() == 0;
  }

  private Tensor map(TensorLease lease) {
    try (FileChannel file = reopen()) {
      return Mapping.of(path, file, header.dataOffset(), type(), rows, width(), lease);
    } catch (IOException e) {
      throw Io.cannotRead(path, e);
    }
  }

  /** Mapped read-only if it can be, and otherwise loaded; valid until {@code lease} closes. */
  public Tensor view(Lease lease) {
    return isMappable() ? map(TensorLease.of(lease)) : load(lease);
  }

  /** A copy in table memory, valid until {@code lease} closes. */
  public Tensor load(Lease lease) {
    try (FileChannel file = reopen()) {
      Tensor table = TensorLease.of(lease).allocateTable(Device.cpu(), type(), rows, width());
      if (isMappable()) {
        BulkRead.read(file, header.dataOffset(), table.segment());
      } else {
        convert(file, table.segment());
      }
      return table;
    } catch (IOException e) {
      throw Io.cannotRead(path, e);
    }
  }

  /** Reads {@code count} integers in the file's own order, from the one at {@code first}. */
  public void readIntegers(long first, int count, long[] into) {
    NpyType element = header.element();
    try (FileChannel file = reopen();
        Arena arena = Arena.ofConfined()) {
      MemorySegment raw = arena.allocate((long) count * element.bytes());
      Positioned.read(file, header.dataOffset() + first * element.bytes(), raw);
      // Plain arrays are fast even before the JIT compiler has warmed up.
      boolean plain = element.isNative() && type() == DataType.INT32;
      int[] ints = plain ? raw.toArray(ValueLayout.JAVA_INT_UNALIGNED) : null;
      for (int i = 0; i < count; i++) {
        into[i] = ints != null ? ints[i] : element.get(raw, i);
      }
    } catch (IOException e) {
      throw Io.cannotRead(path, e);
    }
  }

  /** Opens the file for reading, if it is still the one that was checked. */
  public FileChannel reopen(OpenOption... options) throws IOException {
    BasicFileAttributes now = Io.regularFile(path);
    if (now.size() != bytes() || !now.lastModifiedTime().equals(modified)) {
      throw Checks.refuse("%s changed after the data set was opened; open it again", path);
    }
    return FileChannel.open(path, options);
  }

  private void convert(FileChannel file, MemorySegment table) throws IOException {
    NpyType element = header.element();
    long[] shape = header.shape().stream().mapToLong(Long::longValue).toArray();
    long total = rows * columns;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment chunk = arena.allocate((long) CHUNK_ELEMENTS * element.bytes());
      for (long first = 0; first < total; first += CHUNK_ELEMENTS) {
        long count = Math.min(CHUNK_ELEMENTS, total - first);
        Positioned.read(
            file,
            header.dataOffset() + first * element.bytes(),
            chunk.asSlice(0, count * element.bytes()));
        for (long i = 0; i < count; i++) {
          long bits = element.get(chunk, i);
          if (bits < 0 && element.kind() == 'u') {
            throw Checks.refuse(
                "%s holds %s, which is beyond int64; renumber the values",
                path, Long.toUnsignedString(bits));
          }
          element.set(table, header.fortran() ? rowMajorIndex(first + i, shape) : first + i, bits);
        }
      }
    }
  }

  private static long rowMajorIndex(long fortranIndex, long[] shape) {
    long index = 0;
    long rest = fortranIndex;
    for (long length : shape) {
      index = index * length + rest % length;
      rest /= length;
    }
    return index;
  }
}
