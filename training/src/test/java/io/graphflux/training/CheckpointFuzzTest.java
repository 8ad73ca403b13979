package io.graphflux.training;

import io.graphflux.device.Tensor;
import io.graphflux.fixtures.FuzzTarget;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.CRC32C;

/** The input is a checkpoint without its checksum, which is added so that the index is parsed. */
public final class CheckpointFuzzTest extends FuzzTarget {
  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    new CheckpointFuzzTest().run(bytes);
  }

  @Override
  protected void parse(byte[] bytes, Path folder) throws IOException {

    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    byte[] sealed =
        ByteBuffer.allocate(bytes.length + 4).put(bytes).putInt((int) checksum.getValue()).array();
    try (Checkpoint file =
        Checkpoint.open(Files.write(folder.resolve("c.gfx"), sealed), "delete it")) {
      file.restore("", Map.of("w", Tensor.of(0, 0)));
    }
  }
}
