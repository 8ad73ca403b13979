package io.graphflux.partition;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.fixtures.FuzzTarget;
import io.graphflux.graph.Graph;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A partition file that is accepted reads the same once it is written again. */
public final class PartitionFuzzTest extends FuzzTarget {
  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    new PartitionFuzzTest().run(bytes);
  }

  @Override
  protected void parse(byte[] bytes, Path folder) throws IOException {

    Graph graph = Graph.of(4, new int[0], new int[0]);
    Path file = Files.write(folder.resolve("parts"), bytes);
    Partition partition = Partition.read(file, graph);
    Path again = folder.resolve("again");
    partition.writeTo(again);
    assertThat(Partition.read(again, graph)).isEqualTo(partition);
  }
}
