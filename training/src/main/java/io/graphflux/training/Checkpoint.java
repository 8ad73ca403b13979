package io.graphflux.training;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.device.Device;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.graphflux.internal.Hash;
import io.graphflux.internal.files.Positioned;
import io.graphflux.internal.memory.DenseTensor;
import io.graphflux.internal.memory.Digests;
import io.graphflux.internal.memory.TensorLease;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UTFDataFormatException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * One saved state of a run: its settings and named tensors. It stays readable until its opener
 * closes it, even if a running trainer deletes it meanwhile. Not thread-safe.
 */
public final class Checkpoint implements AutoCloseable {
  // The file holds the magic GFXCHECK, the version and the length of the index as big-endian
  // int32s,
  // the index in DataOutputStream's encoding, each tensor's little-endian elements in the index's
  // order, and a CRC-32C of all of that.

  /** Marks the settings that stand for data, and are shortened. */
  static final String FINGERPRINT = "fingerprint/";

  /** Marks what a migration could only guess, and what is therefore never compared. */
  static final String GUESS = "guess/";

  private static final long MAGIC = 0x474658434845434BL;
  private static final int VERSION = 2;
  private static final int PREAMBLE = 16;
  private static final int BUFFER = 1 << 20;

  private record Entry(String shape, long offset, long bytes) {}

  private final Path path;
  private final FileChannel file;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Map<String, Entry> entries = new HashMap<>();

  private boolean hasFingerprints = true;

  private Checkpoint(Path path, FileChannel file) {
    this.path = path;
    this.file = file;
  }

  /** The checkpoints in {@code folder}, oldest first. */
  public static List<Path> files(Path folder) {
    return CheckpointFolder.files(folder);
  }

  /**
   * The newest in {@code folder}, or that file if it is a checkpoint or a saved model. It refuses
   * if there is none, or if that is damaged.
   */
  public static Checkpoint newest(Path folder) {
    if (Files.isRegularFile(folder)) {
      try {
        return open(folder, "name a saved model, or a folder that training saved to");
      } catch (IOException e) {
        throw Io.cannotRead(folder, e);
      }
    }
    return CheckpointFolder.newest(folder)
        .orElseThrow(
            () ->
                Checks.refuse(
                    "there is no checkpoint in %s; name a saved model, or a folder that training saved to",
                    folder));
  }

  static void write(Path path, Map<String, String> settings, Map<String, Tensor> tensors)
      throws IOException {
    byte[] index = index(settings, tensors);
    CRC32C checksum = new CRC32C();
    try (FileChannel file = FileChannel.open(path, CREATE, WRITE, TRUNCATE_EXISTING)) {
      append(
          file,
          ByteBuffer.allocate(PREAMBLE).putLong(MAGIC).putInt(VERSION).putInt(index.length).flip(),
          checksum);
      append(file, ByteBuffer.wrap(index), checksum);
      for (Tensor tensor : tensors.values()) {
        for (Tensor chunk : Digests.chunks(tensor)) {
          try (TensorLease lease = new TensorLease()) {
            append(file, lease.onHost(chunk).segment().asByteBuffer(), checksum);
          }
        }
      }
      append(file, ByteBuffer.allocate(4).putInt((int) checksum.getValue()).flip(), checksum);
    }
  }

  /**
   * Checks the whole file, and reads its index.
   *
   * @param remedy what to tell the user if the file is damaged
   */
  static Checkpoint open(Path path, String remedy) throws IOException {
    if (!Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()) {
      throw damaged(path, remedy);
    }
    Checkpoint result = new Checkpoint(path, FileChannel.open(path));
    try {
      result.check(remedy);
      return result;
    } catch (IOException | RuntimeException e) {
      result.close();
      throw e;
    }
  }

  private void check(String remedy) throws IOException {
    long end = file.size() - 4;
    ByteBuffer preamble = end < PREAMBLE ? null : read(0, PREAMBLE);
    if (preamble == null || preamble.getLong() != MAGIC) {
      throw damaged(path, remedy);
    }
    // Before the checksum, or a later layout would pass for damage, and be deleted as such.
    int version = preamble.getInt();
    if (version < 1 || version > VERSION) {
      throw Io.otherVersion("the checkpoint " + path, version, VERSION);
    }
    if (checksum(end) != read(end, 4).getInt()
        || !parse(PREAMBLE + Integer.toUnsignedLong(preamble.getInt()), end)) {
      throw damaged(path, remedy);
    }
    if (version == 1) {
      hasFingerprints = fingerprint(Recipe.LAYERS).isPresent();
      Migration.fromVersion1(settings, names("embedding[").findAny().isPresent());
    }
  }

  public Path path() {
    return path;
  }

  /** A setting or fingerprint of the run, by the name that the manual gives it. */
  public Optional<String> setting(String name) {
    return Stream.of("", FINGERPRINT, GUESS)
        .flatMap(kind -> Stream.ofNullable(settings.get(kind + name)))
        .findFirst();
  }

  /** False for release 0.1.0, which did not say which nodes and classes its weights stand for. */
  public boolean hasFingerprints() {
    return hasFingerprints;
  }

  /**
   * Whether {@link Model#open} takes it. It does not take those of release 0.1.0, or of your own
   * model.
   */
  public boolean describesModel() {
    return Description.isIn(this);
  }

  /** The settings whose names start with {@code prefix}, without it, in their order. */
  Map<String, String> under(String prefix) {
    Map<String, String> found = new LinkedHashMap<>();
    settings.forEach(
        (name, value) -> {
          if (name.startsWith(prefix)) {
            found.put(name.substring(prefix.length()), value);
          }
        });
    return found;
  }

  /** A uint8 vector of any length. */
  Tensor bytes(String name) {
    Entry entry = entries.get(name);
    Tensor bytes = Tensor.zeros(DataType.UINT8, entry == null ? 0 : entry.bytes(), 1);
    restore("", Map.of(name, bytes));
    return bytes;
  }

  Optional<String> fingerprint(String name) {
    return Optional.ofNullable(settings.get(FINGERPRINT + name));
  }

  /** A setting that must be there. */
  <T> T parse(String name, Function<String, T> parser) {
    try {
      return parser.apply(setting(name).orElseThrow());
    } catch (NoSuchElementException | IllegalArgumentException _) {
      throw Checks.refuse(
          "the checkpoint %s has no usable setting \"%s\"; build the model as it was trained, in Java, and load the checkpoint there",
          path, name);
    }
  }

  /** Refuses settings that differ from those that the file has under the same names. */
  void requireSettings(Map<String, String> given, String remedy) {
    given.forEach(
        (name, value) -> {
          String saved = settings.getOrDefault(name, value);
          if (!saved.equals(value)) {
            throw Checks.refuse(
                "the checkpoint %s was trained with %s %s, not %s; %s",
                path, name, saved, value, remedy);
          }
        });
  }

  /** The same for fingerprints. */
  void requireFingerprints(Map<String, String> given, String remedy) {
    given.forEach(
        (name, value) -> {
          String saved = fingerprint(name).orElse(brief(value));
          if (!saved.equals(brief(value))) {
            throw Checks.refuse(
                "the checkpoint %s was made for other %s (%s, not %s); %s",
                path, name, saved, brief(value), remedy);
          }
        });
  }

  /**
   * A fingerprint as it is stored: printable, and short whatever it lists. A stored one stays as it
   * is.
   */
  static String brief(String text) {
    if (text.matches("\\P{Cc}{0,200}\\.\\.\\. \\p{XDigit}{1,16}")) {
      return text;
    }
    String shown = text.substring(0, Math.min(text.length(), 200)).replaceAll("\\p{Cc}", "?");
    return shown.equals(text) ? text : shown + "... " + Long.toHexString(Hash.of(0, text));
  }

  /** The names of the tensors that start with {@code prefix}, without it. */
  Stream<String> names(String prefix) {
    return entries.keySet().stream()
        .filter(name -> name.startsWith(prefix))
        .map(name -> name.substring(prefix.length()))
        .sorted();
  }

  /** Overwrites each tensor with the one saved as {@code prefix} and its name, or changes none. */
  void restore(String prefix, Map<String, Tensor> wanted) {
    Map<String, Tensor> tensors = describesModel() ? wanted : Migration.withoutStandards(wanted);
    tensors.forEach(
        (name, tensor) -> {
          Entry entry = entries.get(prefix + name);
          if (entry == null || !entry.shape().equals(shapeOf(tensor))) {
            throw Checks.refuse(
                "the checkpoint %s has %s for \"%s\", but this model needs %s; use the data set and settings that it was trained with",
                path, entry == null ? "nothing" : entry.shape(), name, shapeOf(tensor));
          }
        });
    try {
      for (Map.Entry<String, Tensor> tensor : tensors.entrySet()) {
        long position = requireNonNull(entries.get(prefix + tensor.getKey())).offset();
        for (Tensor chunk : Digests.chunks(tensor.getValue())) {
          try (TensorLease lease = new TensorLease()) {
            Tensor host =
                lease.allocate(Device.cpu(), chunk.dataType(), chunk.rows(), chunk.columns());
            Positioned.read(file, position, host.segment());
            DenseTensor.of(chunk).copyFrom(host);
          }
          position += chunk.bytes();
        }
      }
    } catch (IOException e) {
      throw Io.cannotRead(path, e);
    }
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw Io.cannotRead(path, e);
    }
  }

  private static byte[] index(Map<String, String> settings, Map<String, Tensor> tensors)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeInt(settings.size());
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      out.writeUTF(setting.getKey());
      out.writeUTF(setting.getValue());
    }
    out.writeInt(tensors.size());
    for (Map.Entry<String, Tensor> tensor : tensors.entrySet()) {
      out.writeUTF(tensor.getKey());
      out.writeUTF(shapeOf(tensor.getValue()));
      out.writeLong(tensor.getValue().bytes());
    }
    return bytes.toByteArray();
  }

  /** Reads the index, and says whether its tensors fill the file from {@code start} to its end. */
  private boolean parse(long start, long end) throws IOException {
    DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(Channels.newInputStream(file.position(PREAMBLE))));
    long offset = start;
    try {
      for (int left = in.readInt(); left > 0; left--) {
        settings.put(in.readUTF(), in.readUTF());
      }
      for (int left = in.readInt(); left > 0; left--) {
        String name = in.readUTF();
        String shape = in.readUTF();
        long bytes = in.readLong();
        entries.put(name, new Entry(shape, offset, bytes));
        if (bytes < 0 || bytes > end - offset) {
          return false;
        }
        offset += bytes;
      }
    } catch (EOFException | UTFDataFormatException _) {
      return false;
    }
    return offset == end;
  }

  private static IllegalArgumentException damaged(Path path, String remedy) {
    return Checks.refuse("the checkpoint %s is damaged or cut short; %s", path, remedy);
  }

  static String shapeOf(Tensor tensor) {
    return tensor.dataType() + "[" + tensor.rows() + " x " + tensor.columns() + "]";
  }

  private static void append(FileChannel file, ByteBuffer bytes, CRC32C checksum)
      throws IOException {
    checksum.update(bytes.duplicate());
    while (bytes.hasRemaining()) {
      file.write(bytes);
    }
  }

  private int checksum(long end) throws IOException {
    CRC32C checksum = new CRC32C();
    for (long position = 0; position < end; position += BUFFER) {
      checksum.update(read(position, (int) Math.min(BUFFER, end - position)));
    }
    return (int) checksum.getValue();
  }

  private ByteBuffer read(long position, int length) throws IOException {
    byte[] bytes = new byte[length];
    Positioned.read(file, position, MemorySegment.ofArray(bytes));
    return ByteBuffer.wrap(bytes);
  }
}
