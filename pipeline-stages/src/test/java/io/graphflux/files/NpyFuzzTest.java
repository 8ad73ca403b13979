package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.device.Tensor;
import io.graphflux.fixtures.FuzzTarget;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A NumPy file that is accepted loads whole, and maps to the same bytes. */
public final class NpyFuzzTest extends FuzzTarget {
  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    new NpyFuzzTest().run(bytes);
  }

  @Override
  protected void parse(byte[] bytes, Path folder) throws IOException {

    NpyFile file = NpyFile.open(Files.write(folder.resolve("a.npy"), bytes));
    try (TensorLease lease = new TensorLease()) {
      Tensor loaded = file.load(lease);
      assertThat(loaded.rows()).isEqualTo(file.rows());
      if (file.isMappable()) {
        assertThat(file.view(lease).segment().mismatch(loaded.segment())).isEqualTo(-1);
      }
    }
  }
}
