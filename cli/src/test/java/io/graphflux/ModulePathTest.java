package io.graphflux;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.internal.Hash;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The libraries as named modules. Every other test has them on the class path. */
class ModulePathTest {
  private static final String LIBRARIES = "api,stages,training,live,gpu,importer,valkey";
  private static final Pattern NO_LIBRARY =
      Pattern.compile(
          "/(cli|samples)/target/|test-classes|-tests\\.jar|junit|opentest4j|apiguardian|assertj|byte-buddy|archunit|reactor-test|surefire");

  @TempDir Path folder;

  private String run(String mainClass, Object... arguments) throws Exception {
    Map<Boolean, String> paths =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, 0))
            .collect(
                Collectors.partitioningBy(
                    entry -> NO_LIBRARY.matcher(entry).find(),
                    Collectors.joining(File.pathSeparator)));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-p", paths.get(false), "-cp", paths.get(true)));
    command.add(
        "--add-modules=jdk.incubator.vector," + LIBRARIES.replaceAll("\\w+", "io.graphflux.$0"));
    command.add(mainClass);
    Stream.of(arguments).map(Object::toString).forEach(command::add);
    Process jvm = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    return output + "status " + jvm.waitFor();
  }

  @Test
  void theSamplesRunOnThem() throws Exception {
    Path edges = Files.writeString(folder.resolve("edges.csv"), "source,target\nn0,n1\nn1,n0\n");
    Path nodes = Files.writeString(folder.resolve("nodes.csv"), "id,age\nn0,1\nn1,2\n");

    assertThat(run("io.graphflux.samples.TrainingLoop")).contains("trainer: ").endsWith("status 0");
    assertThat(run("io.graphflux.samples.GpuPipeline"))
        .doesNotContain("class path")
        .endsWith("status 0");
    assertThat(run("io.graphflux.samples.ImportTables", edges, nodes, folder.resolve("out")))
        .contains("n0 is the node 0")
        .endsWith("status 0");
  }

  @Test
  void theirInternalPackagesAreClosed() throws Exception {
    assertThat(run(Trespasser.class.getName())).contains("does not export io.graphflux.internal");
  }

  static final class Trespasser {
    private Trespasser() {}

    static void main() {
      System.out.println(Hash.key(1));
    }
  }
}
