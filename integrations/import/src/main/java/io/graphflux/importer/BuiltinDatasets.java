package io.graphflux.importer;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import io.graphflux.dataset.Dataset;
import io.graphflux.errors.Checks;
import io.graphflux.files.Draft;
import io.graphflux.files.Io;
import java.io.EOFException;
import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipException;

/**
 * Well-known data sets by name, each downloaded and imported once and then kept. Immutable. Any
 * threads and processes may share a cache: one downloads while the others wait.
 */
public final class BuiltinDatasets {
  /** Hears how a download goes, on the thread that asked for it. */
  public interface Listener {
    /** {@code total} is -1 if the server does not say it. */
    default void downloaded(long bytes, long total) {}

    /** A sentence on what is being done. */
    default void note(String text) {}
  }

  private record Archive(String base, String file, boolean undirected) {}

  private static final String OGB = "https://snap.stanford.edu/ogb/data/nodeproppred/";
  private static final String DGL = "https://data.dgl.ai/dataset/";

  /** The version of what an import makes of the archives. */
  private static final String VERSION = "v1";

  /** The disk space for unpacking and importing an archive, as a multiple of its size. */
  private static final int ROOM_TO_IMPORT = 4;

  private static final Map<String, Archive> ARCHIVES =
      new TreeMap<>(
          Map.of(
              "ogbn-arxiv", new Archive(OGB, "arxiv.zip", true),
              "ogbn-products", new Archive(OGB, "products.zip", true),
              "ogbn-papers100M", new Archive(OGB, "papers100M-bin.zip", true),
              "reddit", new Archive(DGL, "reddit.zip", false),
              "yelp", new Archive(DGL, "yelp.zip", false),
              "flickr", new Archive(DGL, "flickr.zip", false)));

  /** A process can hold a file's lock only once, so its threads take turns here first. */
  private static final Object TURN = new Object();

  private final Path cache;
  private final Optional<URI> mirror;

  private BuiltinDatasets(Path cache, Optional<URI> mirror) {
    this.cache = cache;
    this.mirror = mirror;
  }

  /** The names that {@link #folder} takes. */
  public static List<String> names() {
    return List.copyOf(ARCHIVES.keySet());
  }

  /** From their publishers, into {@code graphflux/datasets} in the user's cache folder. */
  public static BuiltinDatasets defaults() {
    return new BuiltinDatasets(
        Io.userCache().resolve("graphflux").resolve("datasets"), Optional.empty());
  }

  /** Keeps archives and data sets under {@code folder}. */
  public BuiltinDatasets cacheFolder(Path folder) {
    return new BuiltinDatasets(folder, mirror);
  }

  /** Asks only this address, for archives under their publishers' file names. */
  public BuiltinDatasets mirror(URI base) {
    if (String.valueOf(base.getRawAuthority()).contains("@")) {
      throw Checks.refuse("the mirror's address has a login, which is never sent; leave it out");
    }
    if (!String.valueOf(base.getScheme()).matches("https?") || base.getHost() == null) {
      throw Checks.refuse(
          "the mirror is \"%s\"; give an address that starts with http:// or https://", base);
    }
    return new BuiltinDatasets(cache, Optional.of(base));
  }

  /**
   * The folder to give {@link Dataset#open(Path)}. If it is not in the cache, this call makes it.
   */
  public Path folder(String name, Listener listener) {
    Archive archive = Checks.known("built-in data set", name, ARCHIVES);
    Path home = cache.toAbsolutePath().normalize().resolve(VERSION);
    Path folder = home.resolve(name);
    if (Files.exists(folder.resolve(Dataset.METADATA_FILE))) {
      return folder;
    }
    Path turn = home.resolve(name + ".lock");
    synchronized (TURN) {
      try (FileChannel lock =
              FileChannel.open(Files.createDirectories(home).resolve(turn), CREATE, WRITE);
          FileLock _ = lock.lock()) {
        if (!Files.exists(folder.resolve(Dataset.METADATA_FILE))) {
          make(archive, folder, listener);
        }
      } catch (IOException e) {
        throw Io.cannotWrite(home, e);
      }
    }
    return folder;
  }

  private void make(Archive archive, Path folder, Listener listener) throws IOException {
    Path zip = folder.resolveSibling(archive.file());
    if (!Files.exists(zip)) {
      String base = mirror.map(URI::toString).orElse(archive.base());
      URI address = URI.create(base.replaceFirst("/*$", "/") + archive.file());
      listener.note("Downloading " + address + " to " + zip);
      new Download(address, zip, 1 + ROOM_TO_IMPORT, new Proxies(System.getenv()), listener).run();
    }
    Io.requireRoom(zip, ROOM_TO_IMPORT * (double) Files.size(zip), "importing " + zip);
    listener.note("Importing " + zip + " into " + folder);
    try (Draft unpacked = Draft.in(requireNonNull(folder.getParent()))) {
      Path files = unpacked.scratch();
      Archives.unpack(zip, files);
      Importer importer =
          Importer.of(Input.file(content(files)))
              .onNote(note -> listener.note(note.replace(files.toString(), archive.file())));
      ImportReport _ = (archive.undirected() ? importer.undirected() : importer).writeTo(folder);
    } catch (ZipException | EOFException e) {
      Files.delete(zip);
      throw Checks.refuse(
          "%s is not a sound archive, and was deleted: %s; run the command again, or use another mirror",
          zip, e.getMessage());
    }
    Files.delete(zip);
  }

  /** Some archives hold their files in one folder, and some at the top. */
  private static Path content(Path unpacked) throws IOException {
    try (Stream<Path> entries = Files.list(unpacked)) {
      List<Path> found = entries.filter(entry -> !entry.endsWith("__MACOSX")).toList();
      return found.size() == 1 && Files.isDirectory(found.getFirst()) ? found.getFirst() : unpacked;
    }
  }
}
