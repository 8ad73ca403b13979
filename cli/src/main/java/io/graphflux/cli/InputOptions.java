package io.graphflux.cli;

import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.graphflux.importer.Input;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The flags for a database, and the reading of {@code [TYPE=]FILE[#ARRAY]} and {@code
 * [TYPE=]sql:QUERY}.
 */
final class InputOptions {
  private static final String QUERY = "sql:";

  @Option(
      names = "--jdbc",
      paramLabel = "URL",
      description =
          "The database for sql:QUERY inputs. GRAPHFLUX_JDBC_USER and GRAPHFLUX_JDBC_PASSWORD log in.")
  private @Nullable String url;

  @Option(
      names = "--jdbc-driver",
      paramLabel = "JAR",
      description = "The database's driver (DuckDB's is built in).")
  private @Nullable Path driver;

  /** Reads inputs while the database, if any, is connected. */
  record Opened(@Nullable Connection connection) implements AutoCloseable {
    Input parse(String text) {
      int equals = text.indexOf('=');
      boolean typed =
          equals > 0
              && !text.startsWith(QUERY)
              && !text.substring(0, equals).contains("/")
              && !text.substring(0, equals).contains(File.separator)
              && !exists(text);
      return typed
          ? untyped(text.substring(equals + 1)).type(text.substring(0, equals))
          : untyped(text);
    }

    private Input untyped(String text) {
      if (text.startsWith(QUERY)) {
        if (connection == null) {
          throw Checks.refuse("\"%s\" needs a database; name it with --jdbc URL", Io.excerpt(text));
        }
        return Input.query(connection, text.substring(QUERY.length()));
      }
      int hash = text.lastIndexOf('#');
      return hash > 0 && !exists(text) && new File(text.substring(0, hash)).isFile()
          ? Input.array(Path.of(text.substring(0, hash)), text.substring(hash + 1))
          : Input.file(Path.of(text));
    }

    /** On Windows {@code Path.of} would throw for the colons of an edge type. */
    private static boolean exists(String text) {
      return new File(text).exists();
    }

    @Override
    public void close() {
      try {
        if (connection != null) {
          connection.close();
        }
      } catch (SQLException _) {
        // All its rows have been read, or the import has failed for a reason of its own.
      }
    }
  }

  Opened open() {
    return new Opened(url == null ? null : connect(url));
  }

  /** Messages leave the address out, because it may hold a password. */
  private Connection connect(String address) {
    Properties login = new Properties();
    Optional.ofNullable(System.getenv("GRAPHFLUX_JDBC_USER"))
        .ifPresent(user -> login.setProperty("user", user));
    Optional.ofNullable(System.getenv("GRAPHFLUX_JDBC_PASSWORD"))
        .ifPresent(password -> login.setProperty("password", password));
    if (address.startsWith("jdbc:duckdb:")) {
      login.setProperty("autoinstall_known_extensions", "false");
    }
    // Drivers log an address that they cannot read.
    Logger log = Logger.getLogger("");
    Level level = log.getLevel();
    log.setLevel(Level.OFF);
    try {
      for (Driver candidate : ServiceLoader.load(Driver.class, driverLoader())) {
        if (candidate.acceptsURL(address)) {
          return candidate.connect(address, login);
        }
      }
    } catch (SQLException | MalformedURLException e) {
      throw Checks.refuse(
          "--jdbc cannot connect: %s; correct the address or the login",
          String.valueOf(e.getMessage()).replace(address, "URL"));
    } finally {
      log.setLevel(level);
    }
    throw Checks.refuse(
        "no driver takes the address of --jdbc; write it like jdbc:postgresql://HOST:PORT/DATABASE, and give your database's driver with --jdbc-driver JAR");
  }

  private ClassLoader driverLoader() throws MalformedURLException {
    ClassLoader own = InputOptions.class.getClassLoader();
    if (driver == null) {
      return own;
    }
    long _ = Io.regularFile(driver).size();
    return new URLClassLoader(new URL[] {driver.toUri().toURL()}, own);
  }
}
