package io.graphflux.internal.cuda.driver;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandles;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** Loads NVIDIA's libraries, and JCuda's bindings to them. */
public final class Libraries {
  private static final String TEMPORARY = "java.io.tmpdir";
  private static final Set<Class<?>> LOADED = new HashSet<>();

  private Libraries() {}

  /** Looks without JCuda, which would first unpack its own libraries. */
  public static Optional<SymbolLookup> find(String name) {
    try {
      return Optional.of(SymbolLookup.libraryLookup(name, Arena.global()));
    } catch (IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  /**
   * JCuda unpacks a binding into the temporary folder under a fixed name, and loads whatever has
   * that name already, such as a file that another JVM has half written. It takes the folder from
   * nowhere but the property, so for a moment that names a private one.
   */
  static synchronized void load(Class<?> binding) {
    if (LOADED.contains(binding)) {
      return;
    }
    String shared = System.getProperty(TEMPORARY);
    try {
      Path own = Files.createTempDirectory(Path.of(shared).toAbsolutePath(), "graphflux-jcuda-");
      // It stays until then, since another thread may have read the property meanwhile.
      own.toFile().deleteOnExit();
      System.setProperty(TEMPORARY, own.toString());
      try {
        MethodHandles.lookup().ensureInitialized(binding);
      } finally {
        System.setProperty(TEMPORARY, shared);
        deleteLibraries(own);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(
          "JCuda cannot be unpacked in %s; name a folder with -D%s".formatted(shared, TEMPORARY),
          e);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    LOADED.add(binding);
  }

  private static void deleteLibraries(Path folder) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "libJCu*")) {
      for (Path file : files) {
        Files.delete(file);
      }
    }
  }
}
