package io.graphflux.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.graphflux.batch.Block;
import io.graphflux.batch.MiniBatch;
import io.graphflux.dataset.Dataset;
import io.graphflux.device.Tensor;
import io.graphflux.features.FeatureKey;
import io.graphflux.pipeline.Batches;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/**
 * Batches for a baseline in another language, as a sequence of 4-byte matrices, each after its
 * int32 rows and columns: the version, the feature table, then for each batch its input nodes, its
 * labels, and each block's indptr and indices. Everything is little-endian.
 */
final class SavedBatches {
  private static final int VERSION = 1;
  private static final long CHUNK_BYTES = 1 << 20;

  private SavedBatches() {}

  static void write(Path file, Dataset data, Flux<MiniBatch> epoch) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file));
        Batches<MiniBatch> batches = Batches.of(epoch)) {
      write(out, Tensor.of(VERSION));
      write(
          out,
          data.features()
              .read(
                  FeatureKey.node("feat"),
                  IntStream.range(0, data.graph().nodeCount("")).toArray()));
      for (MiniBatch batch : batches) {
        write(out, batch.inputNodes());
        write(out, Tensor.of(batch.labels().toIntArray()));
        for (Block block : batch.blocks()) {
          write(out, block.edges().indptr());
          write(out, block.edges().indices());
        }
      }
    }
  }

  private static void write(OutputStream out, Tensor tensor) throws IOException {
    out.write(
        Tensor.of(Math.toIntExact(tensor.rows()), tensor.columns()).segment().toArray(JAVA_BYTE));
    for (long at = 0; at < tensor.bytes(); at += CHUNK_BYTES) {
      out.write(
          tensor
              .segment()
              .asSlice(at, Math.min(CHUNK_BYTES, tensor.bytes() - at))
              .toArray(JAVA_BYTE));
    }
  }
}
