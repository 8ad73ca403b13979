package io.graphflux.cli;

import io.graphflux.batch.SeedBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.graph.EdgeType;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import reactor.core.publisher.Flux;

/** The flags that say which items {@code sample} prints. */
final class SeedOptions {
  @Option(
      names = "--seeds",
      paramLabel = "ID,...",
      description = "Seed nodes, by the data set's own ids (default: the task's training set).")
  private @Nullable String nodes;

  @Option(names = "--pairs", paramLabel = "FROM:TO,...", description = "Seed links.")
  private @Nullable String pairs;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "The node type of --seeds, or the edge type of --pairs.")
  private @Nullable String type;

  @Option(
      names = "--seed-times",
      paramLabel = "T,...",
      description = "The time of each seed, for --time.")
  private @Nullable String times;

  @Option(
      names = "--task",
      paramLabel = "NAME",
      description = "The task whose training set to use (default: the first).")
  private @Nullable String task;

  @Option(names = "--shuffle", description = "Shuffle the items.")
  private boolean shuffle;

  @Option(names = "--epoch", paramLabel = "N", description = "The epoch, from 0 (default: 0).")
  private int epoch;

  @Option(
      names = "--start-batch",
      paramLabel = "N",
      description = "The first batch, from 0 (default: 0).")
  private long startBatch;

  @Option(
      names = "--batches",
      paramLabel = "N",
      description = "Print at most N batches (default: the whole epoch).")
  private long limit = Long.MAX_VALUE;

  @Option(names = "--drop-last", description = "Leave out a last batch that is not full.")
  private boolean dropLast;

  @Option(names = "--rank", paramLabel = "R", description = "The shard to print (default: 0).")
  private int rank;

  @Option(
      names = "--world-size",
      paramLabel = "W",
      description = "The number of shards (default: 1).")
  private int worldSize = 1;

  @Option(names = "--even-shards", description = "Give every shard the same number of batches.")
  private boolean evenShards;

  Flux<SeedBatch> batches(Dataset data, UnaryOperator<ItemSet> sight, int batchSize, long seed) {
    Items items = Items.of(sight.apply(itemSet(data))).batches(batchSize).shard(rank, worldSize);
    items = shuffle ? items.shuffle(seed) : items.seed(seed);
    items = dropLast ? items.dropLast() : items;
    items = evenShards ? items.evenShards() : items;
    return items
        .epoch(epoch, startBatch)
        .take(Checks.atLeast("--batches", "the number of batches", limit, 1));
  }

  private ItemSet itemSet(Dataset data) {
    if (nodes != null && pairs != null) {
      throw Checks.refuse("--seeds and --pairs are both given; use one");
    }
    if (nodes != null) {
      String chosen = chosenType("node type", data.graph().nodeTypes());
      return given(chosen, IdLists.nodes(nodes, data.nodeIds(chosen)));
    }
    if (pairs != null) {
      EdgeType chosen =
          EdgeType.of(
              chosenType(
                  "edge type", data.graph().edgeTypes().stream().map(EdgeType::name).toList()));
      return given(
          chosen.name(),
          IdLists.pairs(pairs, data.nodeIds(chosen.source()), data.nodeIds(chosen.destination())));
    }
    if (type != null || times != null) {
      throw Checks.refuse(
          "--type and --seed-times describe --seeds or --pairs; give one of those too");
    }
    return (task == null ? data.task() : data.task(task)).train();
  }

  private String chosenType(String kind, List<String> known) {
    if (type == null && known.size() != 1) {
      throw Checks.refuse(
          "the graph has the %ss %s; name that of the seeds with --type", kind, known);
    }
    Checks.requireKnown(kind, type, known);
    return type == null ? known.getFirst() : type;
  }

  private ItemSet given(String itemType, Tensor seeds) {
    Map<String, Tensor> columns = new HashMap<>(Map.of("seeds", seeds));
    if (times != null) {
      Tensor values = Tensor.ofLongs(Numbers.parse("--seed-times", times));
      if (values.rows() != seeds.rows()) {
        throw Checks.refuse(
            "--seed-times has %d times for %d seeds; give one per seed",
            values.rows(), seeds.rows());
      }
      columns.put("timestamp", values);
    }
    return ItemSet.builder().add(itemType, columns).build();
  }
}
