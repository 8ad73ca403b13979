package io.graphflux.partition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.graph.Graph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionTest {
  private static final Graph FOUR = Graph.of(4, new int[] {0, 0, 1}, new int[] {3, 1, 0});

  @TempDir Path folder;

  private Partition read(String text) throws IOException {
    return Partition.read(Files.writeString(folder.resolve("parts.txt"), text), FOUR);
  }

  @Test
  void positionsMakePartsContiguous() {
    Partition partition = Partition.of(0, 1, 1, 0);
    assertThat(IntStream.range(0, 4).map(partition::partOf)).containsExactly(0, 1, 1, 0);
    assertThat(IntStream.range(0, 4).map(partition::positionOf)).containsExactly(0, 2, 3, 1);
    assertThat(partition.offset(1)).isEqualTo(2);
    assertThat(partition.nodes(0)).containsExactly(0, 3);
    assertThat(partition.edgeCut(FOUR)).isEqualTo(2);
  }

  @Test
  void readsWhatItWrites() {
    Path file = folder.resolve("saved");
    Partition.of(2, 0, 1, 2).writeTo(file);
    assertThat(Partition.read(file, FOUR)).isEqualTo(Partition.of(2, 0, 1, 2));
    assertThat(folder.toFile().list()).containsExactly("saved");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "0\n1\n1\n0\n",
        "\"0\"\n1,\n\"1\";\n0\n",
        "\uFEFF0\r\n 1\r\n\r\n1 \r\n0",
        "% by hand\n0.0e+00\n1.000000000000000000e+00\n1.0\n0\n"
      })
  void readsOtherProgramsFiles(String text) throws IOException {
    assertThat(read(text)).isEqualTo(Partition.of(0, 1, 1, 0));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-1",
        "4",
        "0.5",
        "1,0",
        "1 0",
        "one",
        "#N/A",
        "#DIV/0!",
        "4294967297",
        "1e999999999"
      })
  void aBadLineIsNamed(String line) {
    assertThatThrownBy(() -> read("0\n" + line + "\n1\n0\n"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("parts.txt, line 2: \"" + line + "\"");
  }

  @Test
  void filesOfAnotherGraphOrVersionAreRefused() {
    assertThatThrownBy(() -> read("0\n1\n")).hasMessageContaining("of 2 nodes but the graph has 4");
    assertThatThrownBy(() -> read("0\n".repeat(6))).hasMessageContaining("of 6 nodes");
    assertThatThrownBy(() -> read("# graphflux partition, version 2\n"))
        .hasMessageContaining("reads version 1");
    assertThatThrownBy(() -> Partition.read(folder.resolve("none"), FOUR))
        .isInstanceOf(IllegalArgumentException.class);
    assertThatThrownBy(() -> Partition.of(0, -1)).hasMessageContaining("node 1 is in part -1");
  }
}
