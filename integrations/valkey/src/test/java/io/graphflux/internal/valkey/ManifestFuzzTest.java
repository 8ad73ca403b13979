package io.graphflux.internal.valkey;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.fixtures.FuzzTarget;
import java.io.IOException;
import java.nio.file.Path;

/** A manifest that is accepted reads the same once it is written again. */
public final class ManifestFuzzTest extends FuzzTarget {
  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    new ManifestFuzzTest().run(bytes);
  }

  @Override
  protected void parse(byte[] bytes, Path folder) throws IOException {

    Manifest manifest = Manifest.decode(folder.toString(), bytes);
    assertThat(Manifest.decode("the copy", manifest.encode())).isEqualTo(manifest);
  }
}
