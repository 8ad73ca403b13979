package io.graphflux.dataset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.internal.csc.CscCache;
import io.graphflux.internal.csc.CscWriter;
import io.graphflux.internal.csc.EdgeFile;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GraphCacheTest {
  private static final List<String> G = List.of("3:3>0", "0:0>3", "1:1>3", "2:2>3");

  @TempDir Path folder;
  @TempDir Path elsewhere;

  @Test
  void theCacheIsBuiltOnceBesideGraphBoltsFolder() throws IOException {
    Path theirs =
        Files.writeString(
            Files.createDirectory(folder.resolve("preprocessed")).resolve("metadata.yaml"),
            "theirs");
    assertThat(Folders.edges(Folders.g(folder, ""))).isEqualTo(G);
    Object built = Files.getAttribute(cacheFile(), "unix:ctime");
    assertThat(Folders.edges(folder)).isEqualTo(G);
    assertThat(Files.getAttribute(cacheFile(), "unix:ctime")).isEqualTo(built);
    assertThat(cacheFile().getFileName().toString()).startsWith("csc-v1-");
    assertThat(theirs).hasContent("theirs");
  }

  @Test
  void aChangeThatKeepsTheSizeAndTimeRebuildsIt() throws IOException {
    Path edges = Folders.g(folder, "").resolve("edges.csv");
    String padding = "\n".repeat(100_000);
    FileTime time = Files.getLastModifiedTime(Files.writeString(edges, padding + "0,1\n"));
    assertThat(Folders.edges(folder)).containsExactly("0:0>1");
    Files.setLastModifiedTime(Files.writeString(edges, padding + "4,2\n"), time);
    assertThat(Folders.edges(folder)).containsExactly("0:4>2");
    Folders.assertRefused(Folders.metadata(folder, Folders.GRAPH.replace("5", "4")), "id 4");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 8, 24, 64, 4096 + 8, 2 * 4096, 3 * 4096 + 1})
  void damageToAnyPartRebuildsIt(int offset) throws IOException {
    assertThat(Folders.edges(Folders.g(folder, ""))).isEqualTo(G);
    for (DatasetOptions options :
        List.of(DatasetOptions.defaults(), DatasetOptions.defaults().mapGraph())) {
      try (RandomAccessFile file = new RandomAccessFile(cacheFile().toFile(), "rw")) {
        file.seek(offset);
        file.write(0x7F);
      }
      try (Dataset data = Dataset.open(folder, options)) {
        assertThat(Folders.edges(data.graph(), "")).isEqualTo(G);
      }
    }
    Files.write(cacheFile(), Arrays.copyOf(Files.readAllBytes(cacheFile()), offset));
    Files.createDirectories(cacheFile().resolveSibling(".graphflux-draft-killed/result"));
    assertThat(Folders.edges(folder)).isEqualTo(G);
    assertThat(folder.resolve(".graphflux").toFile().list()).hasSize(2);
  }

  @Test
  void aReadOnlyDataSetKeepsItsCacheInTheUsersFolder() throws Exception {
    Files.setPosixFilePermissions(
        Folders.g(folder, ""), PosixFilePermissions.fromString("r-xr-xr-x"));
    assertThat(output(openInAnotherProcess())).isEqualTo("4");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("metadata.yaml", "edges.csv");
    assertThat(elsewhere.resolve("graphflux"))
        .isDirectoryRecursivelyContaining("glob:**/csc-v1-*.bin");
  }

  @Test
  void twoProcessesMayBuildItAtOnce() throws Exception {
    Files.writeString(Folders.g(folder, "").resolve("edges.csv"), Folders.G.repeat(250_000));
    List<Process> both = List.of(openInAnotherProcess(), openInAnotherProcess());
    for (Process process : both) {
      assertThat(output(process)).isEqualTo("1000000");
    }
    assertThat(folder.resolve(".graphflux").toFile().list()).hasSize(2);
  }

  @Test
  void threadsMayBuildItAtOnce() throws IOException {
    Folders.g(folder, "");
    List<CompletableFuture<List<String>>> opened =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> Folders.edges(folder), Thread.ofPlatform()::start))
            .limit(4)
            .toList();
    assertThat(opened).allSatisfy(edges -> assertThat(edges.join()).isEqualTo(G));
  }

  @Test
  void noNameOrLinkInADataSetChoosesWhereItIsWritten() throws IOException {
    Path outside = Files.createDirectory(elsewhere.resolve("outside"));
    Files.createSymbolicLink(Folders.g(folder, "").resolve(".graphflux"), outside);
    Path users = elsewhere.resolve("cache");
    EdgeFile edges = new EdgeFile("a:../../outside/x:a", folder.resolve("edges.csv"), null, 5, 5);
    try (TensorLease lease = new TensorLease()) {
      CscCache cache = new CscCache(CscCache.defaultFolders(folder, users), CscWriter.LEAST_BUDGET);
      assertThat(cache.open(edges, false, lease).edgeCount()).isEqualTo(4);
    }
    assertThat(outside).isEmptyDirectory();
    assertThat(users).isDirectoryRecursivelyContaining("glob:**/csc-v1-*.bin");
  }

  @Test
  void pathsAndNamesInTheMetadataAreOnlyEverRead() throws IOException {
    Path data = Files.createDirectories(folder.resolve("a/data"));
    Path edges = Files.writeString(folder.resolve("edges.csv"), Folders.G);
    Folders.npy(folder.resolve("a/f.npy"), "<f4", "5,", 0, 1, 2, 3, 4);
    byte[] feature = Files.readAllBytes(folder.resolve("a/f.npy"));
    Folders.metadata(
        data,
        """
        dataset_name: ../../name
        graph:
          nodes: [{type: ../n, num: 5}]
          edges:
          - {type: "../n:../../r:../n", format: csv, path: ../../edges.csv}
          - {type: "../n:%s:../n", format: csv, path: "%s"}
        feature_data: [{domain: node, type: ../n, name: ../f, format: numpy, path: ../f.npy, in_memory: false}]
        """
            .formatted(folder.resolve("relation"), edges));
    Path cache = Files.createDirectory(data.resolve(".graphflux"));
    Files.createSymbolicLink(cache.resolve(".graphflux-draft-link"), folder);
    try (Dataset opened = Dataset.open(data)) {
      opened
          .features()
          .update(FeatureKey.node("../n", "../f"), new int[] {1}, Tensor.ofRows(new float[] {9}));
      opened.writeTo(data.resolve("copy"));
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      assertThat(
              paths
                  .filter(path -> !path.startsWith(cache) && !path.startsWith(data.resolve("copy")))
                  .map(path -> folder.relativize(path).toString()))
          .containsExactlyInAnyOrder(
              "", "a", "a/data", "a/data/metadata.yaml", "a/f.npy", "edges.csv");
    }
    assertThat(edges).hasContent(Folders.G);
    assertThat(folder.resolve("a/f.npy")).hasBinaryContent(feature);
  }

  @Test
  void aCacheFolderThatCannotBeMadeIsNamed() throws IOException {
    Path file = Files.createFile(elsewhere.resolve("file"));
    assertThatThrownBy(
            () -> Dataset.open(Folders.g(folder, ""), DatasetOptions.defaults().cacheFolder(file)))
        .hasMessageContainingAll(file.toString(), "cannot be written");
  }

  /** The other process: prints the edge count. */
  static final class Opener {
    private Opener() {}

    public static void main(String[] args) {
      try (Dataset data = Dataset.open(Path.of(args[0]))) {
        System.out.print(data.graph().edgeCount());
      }
    }
  }

  private Process openInAnotherProcess() throws IOException {
    ProcessBuilder java = AnotherJvm.running(Opener.class, folder);
    java.environment().put("XDG_CACHE_HOME", elsewhere.toString());
    return java.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private static String output(Process process) throws Exception {
    String text = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(process.waitFor()).isZero();
    return text;
  }

  private Path cacheFile() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve(".graphflux"))) {
      return files.filter(file -> file.toString().endsWith(".bin")).findFirst().orElseThrow();
    }
  }
}
