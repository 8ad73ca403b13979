package io.graphflux.dataset;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.Objects.requireNonNull;

import io.graphflux.device.DataType;
import io.graphflux.errors.Checks;
import io.graphflux.files.Draft;
import io.graphflux.files.Io;
import io.graphflux.files.NpyStream;
import io.graphflux.internal.csc.CscCache;
import io.graphflux.internal.files.Marks;
import io.graphflux.internal.files.Permissions;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The files of a data set in the making. A new folder appears whole. One that exists stays where it
 * is, with its permissions and all else that it holds: the arrays get names that are free, and
 * metadata.yaml comes last. Arrays are numbered, so no name from the data becomes a path. The
 * {@link Marks} at the end of metadata.yaml say which files the next data set there may delete.
 */
final class FolderDraft implements AutoCloseable {
  private final Path target;
  private final boolean inPlace;
  private final List<Path> old;
  private final Draft draft;
  private final List<String> added = new ArrayList<>();
  private int number;

  private FolderDraft(Path target, List<Path> old) throws IOException {
    this.target = target;
    this.old = old;
    this.inPlace = Files.exists(target);
    Path parent = requireNonNull(target.getParent());
    Draft.removeAbandoned(parent);
    this.draft = Draft.in(inPlace ? target : Files.createDirectories(parent));
  }

  /** Refuses to replace anything but a data set, or any of the {@code inputs}. */
  static FolderDraft open(Path folder, boolean overwrite, List<Path> inputs) throws IOException {
    Path target = Draft.resolved(folder).normalize();
    if (!overwrite || !Files.exists(target.resolve(Metadata.FILE))) {
      requireFree(folder);
      return new FolderDraft(target, List.of());
    }
    List<Path> old = arrays(target);
    for (Path array : old) {
      Draft.requireNoInput(array, inputs);
    }
    return new FolderDraft(target, old);
  }

  /** Refuses a path that holds anything. */
  static void requireFree(Path folder) {
    Draft.removeAbandoned(folder);
    if (Files.exists(folder) && !Io.isEmptyFolder(folder)) {
      throw Checks.refuse(
          "%s exists and is not an empty folder; choose a new one, or delete it first", folder);
    }
  }

  /** The files that a data set lists in its own folder. */
  private static List<Path> arrays(Path folder) {
    try {
      return Metadata.read(folder).files().stream()
          .filter(file -> folder.equals(file.getParent()) && Files.isRegularFile(file))
          .toList();
    } catch (IllegalArgumentException e) {
      throw Checks.refuse("%s is not replaced, as it is no data set: %s", folder, e.getMessage());
    }
  }

  /** The name of the data set's folder. */
  String name() {
    return String.valueOf(target.getFileName());
  }

  /** Where the files are until they are published. */
  Path folder() {
    return draft.result();
  }

  Path scratch() {
    return draft.scratch();
  }

  private String add(String kind, String suffix) {
    String name;
    do {
      name = kind + "-" + number++ + suffix;
    } while (Files.exists(target.resolve(name), NOFOLLOW_LINKS));
    added.add(name);
    return name;
  }

  /** Writes one more array, and gives its name. */
  String array(String kind, DataType type, long[] shape, DatasetDraft.Body body)
      throws IOException {
    if (!kind.matches("\\w[\\w-]{0,63}")) {
      throw Checks.refuse("an array's kind is \"%s\"; use a few letters, digits and dashes", kind);
    }
    String name = add(kind, ".npy");
    try (NpyStream out = new NpyStream(folder().resolve(name), type, shape)) {
      body.write(out);
      out.finish();
    }
    return name;
  }

  /**
   * Puts the described data set in its place. No array is more open than any that it replaces.
   * Gives the old data set's files that stay, as they are not known to be as they were written.
   */
  List<String> publish() throws IOException {
    Path index = folder().resolve(Metadata.FILE);
    for (String name : added) {
      Files.writeString(index, mark(folder().resolve(name)), APPEND);
    }
    Files.writeString(index, Marks.of(Files.newInputStream(index)), APPEND);
    FolderReader.check(folder()); // The marks count towards the listing's limit.
    if (!inPlace) {
      draft.publishAs(target);
      return List.of();
    }
    Path before = target.resolve(Metadata.FILE);
    byte[] bytes = Files.exists(before) ? Files.readAllBytes(before) : new byte[0];
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    List<String> kept = new ArrayList<>();
    List<String> replaced = new ArrayList<>();
    int marked = Math.max(0, text.lastIndexOf(Marks.START));
    if (bytes.length > 0 && !text.endsWith(Marks.of(new ByteArrayInputStream(bytes, 0, marked)))) {
      kept.add(add("metadata", ".yaml"));
      Files.write(folder().resolve(kept.getFirst()), bytes);
    }
    for (Path array : old) {
      (text.contains(mark(array)) ? replaced : kept).add(array.getFileName().toString());
    }
    Permissions.copy(before, index);
    Path first = folder().resolve(added.getFirst());
    Permissions.copy(before, first);
    for (Path array : old) {
      Permissions.limit(first, array);
    }
    for (String name : added) {
      Permissions.copy(first, folder().resolve(name));
    }
    draft.publish(added, Metadata.FILE, replaced);
    CscCache.clear(target);
    return kept;
  }

  private static String mark(Path array) throws IOException {
    return Marks.of(Files.newInputStream(array)).replace("\n", " " + array.getFileName() + "\n");
  }

  @Override
  public void close() {
    draft.close();
  }
}
