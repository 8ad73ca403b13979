package io.graphflux.internal.csc;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.internal.Hash;
import io.graphflux.internal.files.BulkRead;
import io.graphflux.internal.files.Mapping;
import io.graphflux.internal.files.Positioned;
import io.graphflux.internal.kernels.Adjacency;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * One cache file: a header, then indptr, indices and edge ids.
 *
 * <p>An array that is loaded is always checked against its checksum. One that is mapped would have
 * to be read for that, so it is checked only if the file was touched: its modification time is set
 * back when it is sealed, and recorded in the header.
 */
final class CscFile {
  static final int VERSION = 1;

  /** Reads "GFLUXCSC" in a file from a little-endian machine. */
  private static final long MAGIC = 0x43534358554C4647L;

  private record Header(long source, long edges, long sealedSeconds, long[] checksums) {
    static final int WORDS = 9;

    long[] encode() {
      long[] words = {
        MAGIC, VERSION, source, edges, sealedSeconds, checksums[0], checksums[1], checksums[2], 0
      };
      words[WORDS - 1] = Arrays.stream(words, 0, WORDS - 1).reduce(0, Hash::of);
      return words;
    }

    static Optional<Header> decode(long[] words) {
      Header header = new Header(words[2], words[3], words[4], Arrays.copyOfRange(words, 5, 8));
      return Arrays.equals(header.encode(), words) ? Optional.of(header) : Optional.empty();
    }
  }

  private CscFile() {}

  /** Writes a new file, all the way to the disk. */
  static void write(Path path, EdgeFile edges, long source, long budget) throws IOException {
    long sealed = java.time.Instant.now().getEpochSecond() / 2 * 2 - 2;
    try (FileChannel file =
            FileChannel.open(
                path,
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE);
        Arena arena = Arena.ofConfined()) {
      CscLayout layout = CscWriter.write(edges, file, budget);
      List<CscLayout.Section> sections = layout.sections();
      long[] checksums = new long[sections.size()];
      for (int i = 0; i < checksums.length; i++) {
        checksums[i] = BulkRead.checksum(file, sections.get(i).offset(), sections.get(i).bytes());
      }
      long[] words = new Header(source, layout.edges(), sealed, checksums).encode();
      Positioned.write(file, 0, arena.allocateFrom(JAVA_LONG, words));
      file.force(true);
    }
    Files.setLastModifiedTime(path, FileTime.from(sealed, TimeUnit.SECONDS));
  }

  /** The adjacency in a file, or none if the file is missing, unreadable, stale or damaged. */
  static Optional<Adjacency> read(
      Path path, EdgeFile edges, long source, boolean mapped, TensorLease owner) {
    if (!Files.isRegularFile(path)) {
      return Optional.empty();
    }
    TensorLease lease = new TensorLease();
    Optional<Adjacency> found = Optional.empty();
    try (FileChannel file = FileChannel.open(path)) {
      found = read(path, file, edges, source, mapped, lease);
    } catch (IOException _) {
      found = Optional.empty();
    } finally {
      if (found.isPresent()) {
        owner.onClose(lease::close);
      } else {
        lease.close();
      }
    }
    return found;
  }

  private static Optional<Adjacency> read(
      Path path, FileChannel file, EdgeFile edges, long source, boolean mapped, TensorLease lease)
      throws IOException {
    MemorySegment words = Arena.ofAuto().allocate(JAVA_LONG, Header.WORDS);
    Positioned.read(file, 0, words);
    Header header = Header.decode(words.toArray(JAVA_LONG)).orElse(null);
    if (header == null || header.source() != source) {
      return Optional.empty();
    }
    FileTime sealed = FileTime.from(header.sealedSeconds(), TimeUnit.SECONDS);
    boolean touched = !Files.getLastModifiedTime(path).equals(sealed);
    CscLayout layout = new CscLayout(edges.destinationCount(), header.edges());
    if (file.size() != layout.fileBytes()) {
      return Optional.empty();
    }
    List<Tensor> tables = new ArrayList<>();
    for (CscLayout.Section section : layout.sections()) {
      long expected = header.checksums()[tables.size()];
      boolean intact;
      if (mapped || tables.size() == 2) {
        intact = !touched || BulkRead.checksum(file, section.offset(), section.bytes()) == expected;
        tables.add(
            Mapping.of(path, file, section.offset(), section.type(), section.count(), 1, lease));
      } else {
        tables.add(lease.allocateTable(Device.cpu(), section.type(), section.count(), 1));
        intact =
            BulkRead.readWithChecksum(file, section.offset(), tables.getLast().segment())
                == expected;
      }
      if (!intact) {
        return Optional.empty();
      }
    }
    return Optional.of(
        new Adjacency(tables.get(0), tables.get(1), tables.get(2), null, edges.sourceCount()));
  }
}
