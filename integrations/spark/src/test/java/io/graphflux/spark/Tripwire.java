package io.graphflux.spark;

import io.graphflux.batch.BatchPosition;
import io.graphflux.batch.SeedBatch;
import io.graphflux.fixtures.LocalValkey;
import io.graphflux.pipeline.Stage;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;

/**
 * Holds rank 1 before one training batch of the first attempt, so that the test can do harm there.
 */
record Tripwire(String folder, int epoch, int index) implements Serializable {
  Stage<SeedBatch, SeedBatch> stage() {
    int attempt = TaskContext.get().stageAttemptNumber();
    return Stage.of(
        "tripwire",
        batch -> {
          BatchPosition at = batch.position();
          if (at.rank() == 1 && attempt > 0 && at.epoch() > 0) {
            append("resumed", at.epoch() + "/" + at.index());
          } else if (at.rank() == 1 && at.epoch() == epoch && at.index() == index) {
            append("pid", ProcessHandle.current().pid() + "");
            await(() -> !read("go").isEmpty());
          }
          return batch;
        });
  }

  /** Runs {@code fit}, and kills the executor that trips. */
  TrainedModel killDuring(Cluster cluster, Supplier<TrainedModel> fit) {
    return during(fit, () -> cluster.killExecutor(Long.parseLong(read("pid").strip())));
  }

  /** Runs {@code fit}, and kills the server once it has rank 0's gradients for rank 1. */
  TrainedModel killDuring(LocalValkey server, boolean restart, Supplier<TrainedModel> fit) {
    return during(
        fit,
        () -> {
          await(() -> server.ask("KEYS gf1:*/*/0:1").startsWith("*1"));
          server.kill();
          try {
            if (restart) {
              server.start();
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
          append("go", "");
        });
  }

  private TrainedModel during(Supplier<TrainedModel> fit, Runnable harm) {
    CompletableFuture<TrainedModel> training =
        CompletableFuture.supplyAsync(fit, task -> Thread.ofPlatform().daemon().start(task));
    await(() -> training.isDone() || read("pid").endsWith("\n"));
    if (!training.isDone()) {
      harm.run();
    }
    return training.join();
  }

  /**
   * The second attempt's first batch, as epoch/index. Epoch 0 is left out, since validation has it.
   */
  String resumedAt() {
    return read("resumed").lines().findFirst().orElse("never");
  }

  private static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      LockSupport.parkNanos(50_000_000);
    }
  }

  private String read(String name) {
    try {
      return Files.exists(Path.of(folder, name)) ? Files.readString(Path.of(folder, name)) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void append(String name, String line) {
    try {
      Files.writeString(
          Path.of(folder, name), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
