package io.graphflux.spark;

import io.graphflux.errors.Checks;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;

/** A folder on any of Hadoop's file systems, which travels to tasks with the session's settings. */
record Folder(String uri, SerializableConfiguration hadoop) implements Serializable {
  /** Work on files. */
  interface Work<T> {
    T on(FileSystem files) throws IOException;
  }

  static Folder at(SparkSession spark, String path) {
    Folder given =
        new Folder(path, new SerializableConfiguration(spark.sessionState().newHadoopConf()));
    return new Folder(
        given.io(files -> files.makeQualified(new Path(path))).toString(), given.hadoop);
  }

  Path path(String name) {
    return new Path(uri, name);
  }

  /** The names in it, sorted; none if it does not exist. */
  List<String> names() {
    Path root = new Path(uri);
    FileStatus[] found =
        io(files -> files.exists(root) ? files.listStatus(root) : new FileStatus[0]);
    return Stream.of(found).map(file -> file.getPath().getName()).sorted().toList();
  }

  /** Runs {@code fill} on this folder, which must be new or empty, and empties it on a failure. */
  <T> T fill(Supplier<T> fill) {
    if (!names().isEmpty()) {
      throw Checks.refuse(
          "%s exists and is not an empty folder; choose a new one, or delete it first", uri);
    }
    try {
      T result = fill.get();
      NewFiles.removeAbandoned(this);
      return result;
    } catch (Exception e) { // Scala throws SparkException without declaring it.
      try {
        names().forEach(this::delete);
      } catch (UncheckedIOException unreachable) {
        e.addSuppressed(unreachable);
      }
      throw e;
    }
  }

  InputStream open(String name) {
    return io(files -> files.open(path(name)));
  }

  void delete(String name) {
    boolean _ = io(files -> files.delete(path(name), true));
  }

  <T> T io(Work<T> work) {
    try {
      return work.on(new Path(uri).getFileSystem(hadoop.value()));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException(uri + ": " + cause.getMessage(), cause);
  }
}
