package io.graphflux.history;

import io.graphflux.batch.BlockBatch;
import io.graphflux.device.DataType;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import io.graphflux.partition.Partition;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/**
 * One batch's traffic with the histories of a model's layers, run beside the computation.
 *
 * <p>Opening it starts the pulls of the halo's rows for every layer; pushes return at once. A batch
 * never pushes the rows that it pulls, and {@link #close} waits for everything, so each pull sees
 * exactly the pushes of earlier batches, whatever the timing. For a GPU, rows pass through pinned
 * buffers on its copy streams.
 *
 * <p>The training thread opens it, uses it, and closes it before the batch and the pushed tensors
 * are freed and before it opens the next.
 */
public final class Exchange implements AutoCloseable {
  private final List<History> histories;
  private final Executor executor;
  private final Runs own;
  private final List<CompletableFuture<Tensor>> pulls = new ArrayList<>();
  private CompletableFuture<?> last = CompletableFuture.completedFuture(true);
  private boolean closed;

  private Exchange(List<History> histories, Executor executor, Runs own) {
    this.histories = histories;
    this.executor = executor;
    this.own = own;
  }

  /**
   * Starts the exchange for a batch with one block, whose destinations are its own nodes.
   *
   * @param histories all laid out by one partition
   * @param executor runs the copies, one at a time; with {@code Runnable::run} nothing overlaps
   */
  public static Exchange open(BlockBatch batch, List<History> histories, Executor executor) {
    if (batch.blocks().size() != 1) {
      throw Checks.refuse(
          "Exchange: the batch has %d blocks; make it with Stages.inSubgraph",
          batch.blocks().size());
    }
    if (histories.isEmpty()) {
      return new Exchange(List.of(), executor, Runs.of(new int[0], new int[0], 0));
    }
    Partition layout = histories.getFirst().layout();
    if (!histories.stream().allMatch(history -> history.layout().equals(layout))) {
      throw Checks.refuse(
          "Exchange: the histories have different partitions; make them all with one");
    }
    Tensor nodes = batch.inputNodes();
    long count = batch.blocks().getFirst().destinations().rows();
    Runs halo = Runs.of("Exchange", layout, nodes.slice(count, nodes.rows() - count));
    Exchange exchange =
        new Exchange(
            List.copyOf(histories), executor, Runs.of("Exchange", layout, nodes.slice(0, count)));
    List<Tensor> buffers =
        histories.stream()
            .map(
                history -> batch.allocate(DataType.FLOAT32, halo.rows(), history.table().columns()))
            .toList();
    for (int layer = 0; layer < histories.size(); layer++) {
      History history = histories.get(layer);
      Tensor rows = buffers.get(layer);
      exchange.pulls.add(exchange.queue(rows, () -> history.pull(halo, rows)));
    }
    return exchange;
  }

  /**
   * Starts to push {@code x}, which has a row for each of the batch's own nodes. Do not write to it
   * until this exchange is closed.
   */
  public void push(int layer, Tensor x) {
    History history = history(layer);
    history.requireShape("push", x, own.rows());
    var _ = queue(x, () -> history.push(x, own));
  }

  /**
   * The halo's rows, which follow the batch's own among its input nodes. It waits for them if it
   * must. They are on the batch's device and are freed with it.
   */
  public Tensor pull(int layer) {
    History _ = history(layer);
    return await(pulls.get(layer));
  }

  /** Waits for all copies, and throws if one failed. */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      Object _ = await(last);
    }
  }

  private CompletableFuture<Tensor> queue(Tensor rows, Runnable copy) {
    CompletableFuture<Tensor> done =
        last.thenApplyAsync(
            _ -> {
              copy.run();
              return rows;
            },
            executor);
    last = done;
    return done;
  }

  private History history(int layer) {
    if (closed) {
      throw new IllegalStateException("this exchange is closed; open one for each batch");
    }
    if (layer < 0 || layer >= histories.size()) {
      throw Checks.refuse(
          "Exchange: there is no history %d; use one in %s", layer, Checks.range(histories.size()));
    }
    return histories.get(layer);
  }

  private static <T> T await(CompletableFuture<T> copy) {
    try {
      return copy.join();
    } catch (CompletionException e) {
      throw new IllegalStateException("a copy to or from a history failed: " + e.getCause(), e);
    }
  }
}
