package io.graphflux.importer;

import io.graphflux.device.Lease;
import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.files.Io;
import io.graphflux.files.NpyFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * A {@code .npz} file: named arrays, or one of SciPy's sparse matrices. Arrays are unpacked as they
 * are asked for.
 */
record NumpyArchive(Context context, Path file, List<String> names) {
  private static final String SUFFIX = ".npy";
  private static final String SCALAR = "(), }  ";

  static NumpyArchive open(Context context, Path file) {
    try (ZipFile zip = new ZipFile(file.toFile())) {
      List<String> names =
          zip.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith(SUFFIX))
              .map(name -> name.substring(0, name.length() - SUFFIX.length()))
              .toList();
      if (zip.getEntry("xl/workbook.xml") != null || zip.getEntry("content.xml") != null) {
        throw Checks.refuse("%s is a spreadsheet's workbook; save the sheet as CSV", file);
      } else if (zip.stream().anyMatch(entry -> entry.getName().endsWith("/data.pkl"))) {
        throw Checks.refuse("%s is PyTorch's pickle; save its tensors with numpy.savez", file);
      } else if (names.isEmpty()) {
        throw Checks.refuse("%s is a zip archive without NumPy arrays; unpack it", file);
      }
      return new NumpyArchive(context, file, names);
    } catch (IOException e) {
      throw Io.cannotRead(file, e);
    }
  }

  boolean isSparse() {
    return names.containsAll(List.of("format", "shape", "data"));
  }

  /** The first of these names that an array has. */
  Optional<String> find(List<String> wanted) {
    return wanted.stream()
        .flatMap(name -> names.stream().filter(name::equalsIgnoreCase))
        .findFirst();
  }

  Source.Dense array(String name) {
    Path copy = unpack(name);
    String origin = file + "#" + name;
    String start = Lines.start(copy);
    try {
      // A scalar, such as num_nodes, is read as an array of one.
      if (start.contains("'shape': " + SCALAR)) {
        Files.writeString(copy, start.replace(SCALAR, "(1,), }"), StandardCharsets.ISO_8859_1);
      }
      return new Source.Dense(origin, NpyFile.open(copy), false);
    } catch (IOException e) {
      throw context.db().cannotWrite(e);
    } catch (Refusal e) {
      throw new Refusal(String.valueOf(e.getMessage()).replace(copy.toString(), origin), e);
    }
  }

  private Path unpack(String name) {
    if (!names.contains(name)) {
      throw Checks.refuse("%s has no array \"%s\"; it has %s", file, name, Context.list(names));
    }
    Path copy = context.db().scratchFile();
    try (ZipFile zip = new ZipFile(file.toFile())) {
      Archives.copy(zip, zip.getEntry(name + SUFFIX), copy);
    } catch (IOException e) {
      throw Io.cannotRead(file, e);
    }
    return copy;
  }

  Source.Sparse sparse() {
    String format = format();
    try (Lease lease = Lease.open()) {
      Elementwise shape = values("shape", lease);
      if (shape.size() != 2) {
        throw Checks.refuse("%s has %d dimensions; save a matrix", file, shape.size());
      }
      int rows = NodeSet.checkedCount(file.toString(), shape.whole(0));
      int columns = NodeSet.checkedCount(file.toString(), shape.whole(1));
      Elementwise data = values("data", lease);
      boolean byRow = format.equals("csr");
      Database.Filler filler =
          format.equals("coo")
              ? listed(data, lease)
              : compressed(data, byRow, byRow ? rows : columns, lease);
      Database db = context.db().reading(file.toString());
      String table = db.fill(List.of("BIGINT", "BIGINT", "DOUBLE"), filler);
      Table entries = Source.Sparse.entries(db, file, table);
      String remedy = "the matrix has %s rows and %s columns".formatted(rows, columns);
      entries.require(entries.column(0), "c0 < 0 OR c0 >= " + rows, remedy);
      entries.require(entries.column(1), "c1 < 0 OR c1 >= " + columns, remedy);
      context.note("%s: a %,d x %,d matrix with %,d entries", file, rows, columns, data.size());
      return new Source.Sparse(entries, rows, columns, 0);
    }
  }

  /** The format is a string of three letters, in a short file that ends with them. */
  private String format() {
    String text = Lines.start(unpack("format")).replace("\0", "");
    String format = text.substring(Math.max(0, text.length() - 3));
    if (!format.matches("csr|csc|coo")) {
      throw Checks.refuse(
          "%s is a sparse matrix in the format \"%s\"; save it after .tocsr()",
          file, Io.excerpt(format));
    }
    return format;
  }

  private Database.Filler listed(Elementwise data, Lease lease) {
    boolean stacked = names.contains("coords");
    Elementwise rows = values(stacked ? "coords" : "row", lease);
    Elementwise columns = stacked ? rows : values("col", lease);
    long offset = stacked ? data.size() : 0;
    requireIntact(rows.size() == offset + data.size() && columns.size() == rows.size());
    return table -> {
      for (long i = 0; i < data.size(); i++) {
        table.beginRow().append(rows.whole(i)).append(columns.whole(offset + i));
        table.append(data.real(i)).endRow();
      }
    };
  }

  private Database.Filler compressed(Elementwise data, boolean byRow, long lines, Lease lease) {
    Elementwise starts = values("indptr", lease);
    Elementwise indices = values("indices", lease);

    requireIntact(starts.size() == lines + 1 && indices.size() == data.size());
    requireIntact(starts.whole(0) == 0 && starts.whole(lines) == data.size());
    return table -> {
      for (long line = 0; line < lines; line++) {
        long end = starts.whole(line + 1);
        requireIntact(starts.whole(line) <= end && end <= data.size());
        for (long i = starts.whole(line); i < end; i++) {
          long index = indices.whole(i);
          table.beginRow().append(byRow ? line : index).append(byRow ? index : line);
          table.append(data.real(i)).endRow();
        }
      }
    };
  }

  private Elementwise values(String name, Lease lease) {
    return Elementwise.of(array(name).file(), lease);
  }

  private void requireIntact(boolean intact) {
    if (!intact) {
      throw Checks.refuse(
          "%s has arrays that do not fit each other; save the matrix again with scipy.sparse.save_npz",
          file);
    }
  }
}
