package io.graphflux.internal.dataset;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.internal.Checks;
import io.graphflux.internal.csc.CscCache;
import io.graphflux.internal.files.Draft;
import io.graphflux.internal.files.NpyStream;
import io.graphflux.internal.files.Permissions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A data set in the making. A new folder appears whole. One that exists stays where it is, with its
 * permissions and all else that it holds: the arrays get names that are free, and metadata.yaml
 * comes last. Arrays are numbered, so no name from the data becomes a path.
 */
public final class FolderDraft implements AutoCloseable {
  private static final String ARRAY = "[a-z_-]+-\\d+\\.npy";

  /** Writes an array's values. */
  @FunctionalInterface
  public interface Body {
    void write(NpyStream out) throws IOException;
  }

  private final Path target;
  private final boolean inPlace;
  private final List<String> replaced;
  private final Draft draft;
  private final List<String> added = new ArrayList<>();
  private int number;

  private FolderDraft(Path target, List<String> replaced) throws IOException {
    this.target = target;
    this.replaced = replaced;
    this.inPlace = Files.exists(target);
    Path parent = requireNonNull(target.getParent());
    Draft.removeAbandoned(parent);
    this.draft = Draft.in(inPlace ? target : Files.createDirectories(parent));
  }

  /** Refuses to replace anything but a data set, or any of the {@code inputs}. */
  public static FolderDraft open(Path folder, boolean overwrite, List<Path> inputs)
      throws IOException {
    Path target = Draft.resolved(folder).normalize();
    if (!overwrite || !Files.exists(target.resolve(Metadata.FILE))) {
      requireFree(folder);
      return new FolderDraft(target, List.of());
    }
    List<String> replaced = arrays(target);
    for (String name : replaced) {
      Draft.requireNoInput(folder.resolve(name), inputs);
    }
    return new FolderDraft(target, replaced);
  }

  /** Refuses a path that holds anything. */
  public static void requireFree(Path folder) {
    Draft.removeAbandoned(folder);
    String[] names = folder.toFile().list();
    if (names == null ? Files.exists(folder) : names.length > 0) {
      throw Checks.refuse(
          "%s exists and is not an empty folder; choose a new one, or delete it first", folder);
    }
  }

  /** Those of a data set's files that were written here. Any that the user added are not. */
  private static List<String> arrays(Path folder) {
    try {
      return Metadata.read(folder).files().stream()
          .filter(file -> folder.equals(file.getParent()))
          .map(file -> file.getFileName().toString())
          .filter(name -> name.matches(ARRAY))
          .toList();
    } catch (IllegalArgumentException e) {
      throw Checks.refuse("%s is not replaced, as it is no data set: %s", folder, e.getMessage());
    }
  }

  /** The name of the data set's folder. */
  public String name() {
    return String.valueOf(target.getFileName());
  }

  /** Where the files are until they are published. */
  Path folder() {
    return draft.result();
  }

  public Path scratch() {
    return draft.scratch();
  }

  /** Writes one more array, and gives its name. */
  public String array(String kind, DataType type, long[] shape, Body body) throws IOException {
    String name;
    do {
      name = kind + "-" + number++ + ".npy";
    } while (replaced.contains(name) || Files.exists(target.resolve(name), NOFOLLOW_LINKS));
    added.add(name);
    try (NpyStream out = new NpyStream(folder().resolve(name), type, shape)) {
      body.write(out);
      out.finish();
    }
    return name;
  }

  /** Puts the described data set in its place. No array is more open than any that it replaces. */
  public void publish() throws IOException {
    if (!inPlace) {
      draft.publishAs(target);
      return;
    }
    Permissions.copy(target.resolve(Metadata.FILE), folder().resolve(Metadata.FILE));
    List<Path> old = replaced.stream().map(target::resolve).filter(Files::exists).toList();
    for (String name : added) {
      Permissions.copy(target.resolve(Metadata.FILE), folder().resolve(name));
      for (Path array : old) {
        Permissions.limit(folder().resolve(name), array);
      }
    }
    draft.publish(added, Metadata.FILE, replaced);
    CscCache.clear(target);
  }

  @Override
  public void close() {
    draft.close();
  }
}
