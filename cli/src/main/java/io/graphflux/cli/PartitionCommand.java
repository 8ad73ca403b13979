package io.graphflux.cli;

import io.graphflux.dataset.Dataset;
import io.graphflux.files.Draft;
import io.graphflux.partition.Partition;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "partition",
    description = "Split a graph into parts with few edges between them, for train --history.")
final class PartitionCommand extends DatasetCommand {
  @Option(
      names = "--imbalance",
      paramLabel = "X",
      description = "How far a part may exceed the mean size (default: 0.03).")
  private double imbalance = PartitionOptions.IMBALANCE;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Write each node's part, one to a line.")
  private @Nullable Path out;

  @Mixin private PartitionOptions source = new PartitionOptions();
  @Mixin private OpenOptions dataOptions = new OpenOptions();
  @Mixin private CommonOptions common = new CommonOptions();

  @Override
  public void run() {
    if (out != null) {
      Draft.requireReplaceable(out, "partition");
    }
    try (Dataset data = dataOptions.open(folder)) {
      long start = System.nanoTime();
      Partition partition = source.partition(data.graph(), imbalance, common.seed());
      double seconds = (System.nanoTime() - start) / 1e9;
      if (out != null) {
        partition.writeTo(out);
      }
      long cut = partition.edgeCut(data.graph());
      int largest = IntStream.range(0, partition.partCount()).map(partition::size).max().orElse(0);
      Map<String, Object> fields = new LinkedHashMap<>();
      fields.put("parts", partition.partCount());
      fields.put("largest_part", largest);
      fields.put("edge_cut", cut);
      fields.put("edges", data.graph().edgeCount());
      fields.put("seconds", Output.round(seconds, 3));
      fields.put("peak_rss_mib", PeakMemory.mebibytes());
      common
          .output()
          .result(
              fields,
              "%,d parts of at most %,d nodes cut %,d of %,d edges",
              partition.partCount(),
              largest,
              cut,
              data.graph().edgeCount());
    }
  }
}
