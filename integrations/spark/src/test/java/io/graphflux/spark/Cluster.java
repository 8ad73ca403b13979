package io.graphflux.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;
import org.apache.spark.sql.SparkSession;

/**
 * A standalone master and two workers of one core each, as processes on the loopback address. They
 * have Spark's jars alone, so GraphFlux reaches the executors as it does from spark-submit.
 */
final class Cluster implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final Path TARGET = Path.of("target").toAbsolutePath();
  private static final String JIT =
      Boolean.getBoolean("graphflux.spark.full") ? "" : " -XX:TieredStopAtLevel=1";

  private final List<Process> processes = new CopyOnWriteArrayList<>();
  private final Thread onExit = new Thread(this::kill);
  private final Path home;
  private final String master;

  Cluster(Path home) throws IOException {
    this.home = home;
    Path jars = Files.createDirectories(home.resolve("jars"));
    Files.createFile(home.resolve("RELEASE"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (entry.endsWith(".jar")
          && !entry.matches(
              ".*/(target/|io/graphflux/.*|(reactor|reactive|lettuce|caffeine)-)[^/]*")) {
        Files.createSymbolicLink(jars.resolve(Path.of(entry).getFileName()), Path.of(entry));
      }
    }
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    master = "spark://" + HOST + ":" + port;
    Runtime.getRuntime().addShutdownHook(onExit);
    try {
      Process boss =
          start(
              "master",
              List.of(
                  "org.apache.spark.deploy.master.Master",
                  "--host",
                  HOST,
                  "--port",
                  "" + port,
                  "--webui-port",
                  "0"));
      // A worker that comes too early waits up to 15 seconds before it tries again.
      while (!log("master").contains("New state: ALIVE")) {
        assertThat(boss.isAlive()).as(log("master")).isTrue();
        LockSupport.parkNanos(50_000_000);
      }
      for (String worker : List.of("worker0", "worker1")) {
        start(
            worker,
            List.of(
                "org.apache.spark.deploy.worker.Worker",
                "--host",
                HOST,
                "--port",
                "0",
                "--webui-port",
                "0",
                "--cores",
                "1",
                "--memory",
                "2g",
                "--work-dir",
                home.resolve(worker).toString(),
                master));
      }
    } catch (IOException | RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  /** A driver in this JVM, whose executors also get the tests' classes. */
  SparkSession session() throws IOException {
    Path tests = home.resolve("tests.jar");
    Files.deleteIfExists(tests);
    int status =
        ToolProvider.findFirst("jar")
            .orElseThrow()
            .run(
                System.out,
                System.err,
                "cf",
                tests.toString(),
                "-C",
                TARGET.resolve("test-classes").toString(),
                "io",
                "-C",
                TARGET.resolve("../../../pipeline-stages/target/test-classes").toString(),
                "io/graphflux/fixtures");
    assertThat(status).isZero();
    SparkSession.Builder builder =
        SparkSession.builder()
            .master(master)
            .config("spark.jars", String.join(",", libraries(), application(), tests.toString()))
            .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    settings().forEach(builder::config);
    return builder.getOrCreate();
  }

  /** Runs the class behind spark-submit to its end, and returns what it printed. */
  String submit(Class<?> main, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(JavaModuleOptions.defaultModuleOptions().split(" ")));
    command.addAll(
        List.of(
            "org.apache.spark.deploy.SparkSubmit",
            "--master",
            master,
            "--class",
            main.getName(),
            "--jars",
            TARGET.resolve("lib") + "/*.jar"));
    settings().forEach((name, value) -> command.addAll(List.of("--conf", name + "=" + value)));
    command.add(application());
    command.addAll(List.of(arguments));
    assertThat(start("submit", command).onExit().join().exitValue()).as(log("submit")).isZero();
    return log("submit");
  }

  /** Ends an executor of this cluster as {@code kill -9} does. */
  void killExecutor(long pid) {
    assertThat(
            descendants()
                .filter(process -> process.pid() == pid)
                .findFirst()
                .orElseThrow()
                .destroyForcibly())
        .isTrue();
  }

  @Override
  public void close() throws IOException {
    kill();
    Runtime.getRuntime().removeShutdownHook(onExit);
    // JUnit would warn of each link that it deletes.
    try (Stream<Path> links = Files.list(home.resolve("jars"))) {
      for (Path link : links.toList()) {
        Files.delete(link);
      }
    }
  }

  /** Parents first, so that none replaces a child. */
  private void kill() {
    List<ProcessHandle> all =
        Stream.concat(processes.stream().map(Process::toHandle), descendants()).toList();
    all.forEach(ProcessHandle::destroyForcibly);
    processes.forEach(process -> process.onExit().join());
  }

  private Stream<ProcessHandle> descendants() {
    return processes.stream().flatMap(Process::descendants);
  }

  /** Time-outs are long, so that a busy machine loses no executor by itself. */
  private Map<String, String> settings() {
    return Map.ofEntries(
        Map.entry("spark.driver.host", HOST),
        Map.entry("spark.driver.bindAddress", HOST),
        Map.entry("spark.ui.enabled", "false"),
        Map.entry("spark.local.dir", home.resolve("local").toString()),
        Map.entry("spark.sql.warehouse.dir", home.resolve("warehouse").toString()),
        Map.entry("spark.executor.cores", "1"),
        Map.entry("spark.executor.extraJavaOptions", "-XX:+UseSerialGC" + JIT),
        Map.entry("spark.sql.shuffle.partitions", "2"),
        Map.entry("spark.sql.codegen.wholeStage", "false"),
        Map.entry("spark.locality.wait", "0"),
        Map.entry("spark.network.timeout", "600s"),
        Map.entry("spark.scheduler.minRegisteredResourcesRatio", "1"),
        Map.entry("spark.scheduler.maxRegisteredResourcesWaitingTime", "600s"),
        Map.entry("spark.cores.max", "2"));
  }

  /** A master or worker has no switch for its status page, so that is on loopback and read-only. */
  private Process start(String name, List<String> arguments) throws IOException {
    String jdk = System.getProperty("java.home");
    List<String> command =
        new ArrayList<>(
            List.of(
                jdk + "/bin/java",
                "-cp",
                home.resolve("jars") + "/*",
                "-Xmx1g",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dspark.ui.killEnabled=false",
                "-Dspark.master.rest.enabled=false",
                "-Dspark.worker.timeout=600"));
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(home.toFile())
            .redirectErrorStream(true)
            .redirectOutput(home.resolve(name + ".log").toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "JAVA_HOME",
                jdk,
                "SPARK_HOME",
                home.toString(),
                "SPARK_SCALA_VERSION",
                "2.13",
                "SPARK_LOCAL_IP",
                HOST,
                "SPARK_LOCAL_DIRS",
                home.resolve("local").toString()));
    processes.add(builder.start());
    return processes.getLast();
  }

  private String log(String name) throws IOException {
    return new String(Files.readAllBytes(home.resolve(name + ".log")), StandardCharsets.UTF_8);
  }

  private static String application() {
    return TARGET.resolve("graphflux-spark.jar").toString();
  }

  private static String libraries() throws IOException {
    try (Stream<Path> jars = Files.list(TARGET.resolve("lib"))) {
      return jars.map(Path::toString).collect(Collectors.joining(","));
    }
  }
}
