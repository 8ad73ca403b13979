package io.graphflux.importer;

import io.graphflux.files.Draft;
import io.graphflux.files.Io;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Fetches one file over HTTP. What has arrived is kept as {@code NAME.part}, beside the server's
 * tag for that version of the file, and is continued only if the tag still holds.
 */
record Download(URI address, Path file, BuiltinDatasets.Listener listener) {
  private static final int TIMEOUT_MILLIS = 30_000;
  private static final int MOST_FRUITLESS_TRIES = 3;
  private static final int RANGE_NOT_SATISFIABLE = 416;

  /** Makes {@code file}, unless it is there. It tries again while that brings it further. */
  void run() throws IOException {
    long furthest = part().toFile().length();
    for (int fruitless = 0; !Files.exists(file); ) {
      try {
        fetch();
      } catch (IOException e) {
        long have = part().toFile().length();
        fruitless = have > furthest ? 0 : fruitless + 1;
        furthest = Math.max(furthest, have);
        if (fruitless == MOST_FRUITLESS_TRIES) {
          String cause = e instanceof UnknownHostException ? "its host is unknown" : e.getMessage();
          throw new UncheckedIOException(
              "%s cannot be downloaded: %s; run the command again to continue, or save the file as %s"
                  .formatted(address, cause, file),
              e);
        }
      }
    }
  }

  private void fetch() throws IOException {
    long have = Files.exists(tag()) ? part().toFile().length() : 0;
    HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
    try {
      connection.setConnectTimeout(TIMEOUT_MILLIS);
      connection.setReadTimeout(TIMEOUT_MILLIS);
      if (have > 0) {
        connection.setRequestProperty("Range", "bytes=" + have + "-");
        connection.setRequestProperty("If-Range", Files.readString(tag()));
      }
      int status = connection.getResponseCode();
      String range = String.valueOf(connection.getHeaderField("Content-Range"));
      if (status == HttpURLConnection.HTTP_OK) {
        restart(connection);
        receive(connection, 0, connection.getContentLengthLong());
      } else if (status == HttpURLConnection.HTTP_PARTIAL
          && range.matches("bytes " + have + "-\\d+/\\d{1,18}")) {
        receive(connection, have, Long.parseLong(range.substring(range.indexOf('/') + 1)));
      } else if (status != RANGE_NOT_SATISFIABLE || !range.equals("bytes */" + have)) {
        if (status == HttpURLConnection.HTTP_PARTIAL || status == RANGE_NOT_SATISFIABLE) {
          Files.deleteIfExists(tag());
        }
        throw new IOException("the server answered with the status " + status);
      }
    } finally {
      connection.disconnect();
    }
    Draft.rename(part(), file);
    Files.deleteIfExists(tag());
  }

  private void restart(HttpURLConnection connection) throws IOException {
    Files.deleteIfExists(part());
    Files.deleteIfExists(tag());
    String etag = connection.getHeaderField("ETag");
    String version =
        etag != null && !etag.startsWith("W/") ? etag : connection.getHeaderField("Last-Modified");
    if (version != null) {
      Files.writeString(tag(), version);
    }
  }

  /** Appends the body. {@code total} is -1 if the server does not say it. */
  private void receive(HttpURLConnection connection, long from, long total) throws IOException {
    Io.requireRoom(file, (double) (total - from), address.toString());
    long have = from;
    byte[] buffer = new byte[1 << 16];
    try (InputStream in = connection.getInputStream();
        OutputStream out =
            Files.newOutputStream(part(), StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
      for (int count; (count = in.read(buffer)) >= 0; ) {
        out.write(buffer, 0, count);
        have += count;
        listener.downloaded(have, total);
      }
    }
    if (have < total) {
      throw new EOFException("it ended after " + have + " of " + total + " bytes");
    }
  }

  private Path part() {
    return file.resolveSibling(file.getFileName() + ".part");
  }

  private Path tag() {
    return file.resolveSibling(file.getFileName() + ".tag");
  }
}
