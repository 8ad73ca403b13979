package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** A real server of the test's own, on a free loopback port. Tests skip if none is named. */
final class LocalPostgres implements AutoCloseable {
  private static final boolean ROOT = System.getProperty("user.name").equals("root");

  private final String programs = System.getenv("POSTGRES_BIN");
  private final Path folder;
  private final PGSimpleDataSource database = new PGSimpleDataSource();

  LocalPostgres(Path folder) throws IOException {
    assumeTrue(programs != null, "POSTGRES_BIN does not name the folder of PostgreSQL's initdb");
    this.folder = folder;
    String password = UUID.randomUUID().toString();
    Files.writeString(folder.resolve("password"), password);
    if (ROOT) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    run(
        "initdb",
        "-D",
        "data",
        "-U",
        "test",
        "--pwfile=password",
        "--auth=scram-sha-256",
        "--no-sync");
    run(
        "pg_ctl",
        "-D",
        "data",
        "-l",
        "server.log",
        "-o",
        "-h 127.0.0.1 -k '' -F -p " + port,
        "start");
    database.setUrl("jdbc:postgresql://127.0.0.1:" + port + "/postgres");
    database.setUser("test");
    database.setPassword(password);
  }

  DataSource database() {
    return database;
  }

  @Override
  public void close() throws IOException {
    run("pg_ctl", "-D", "data", "-m", "immediate", "stop");
  }

  /** PostgreSQL must run as an unprivileged user. */
  private void run(String program, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(ROOT ? List.of("runuser", "-u", "nobody", "--") : List.of());
    command.add(Path.of(programs, program).toString());
    command.addAll(List.of(arguments));
    Path log = folder.resolve(program + ".log");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(process.onExit().join().exitValue()).as(Files.readString(log)).isZero();
  }
}
