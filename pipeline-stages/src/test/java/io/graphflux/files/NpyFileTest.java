package io.graphflux.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.device.DataType;
import io.graphflux.fixtures.SharedData;
import io.graphflux.internal.memory.TensorLease;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NpyFileTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "bool",
        "float16",
        "float32",
        "float32-0rows",
        "float32-1d",
        "float32-3d",
        "float32-bigendian",
        "float32-fortran",
        "float32-v2",
        "float32-v3",
        "float64",
        "float64-bigendian",
        "int8",
        "int16",
        "int32",
        "int32-bigendian",
        "int64",
        "int64-bigendian",
        "int64-fortran",
        "uint8"
      })
  void everyVariantThatNumpyWritesGivesTheSameValues(String name) {
    NpyFile file =
        NpyFile.open(SharedData.unpack("raw", "npy").resolve("generated/" + name + ".npy"));
    long rows = name.endsWith("0rows") ? 0 : name.endsWith("1d") ? 12 : name.endsWith("3d") ? 2 : 4;
    float[] expected = new float[rows == 0 ? 0 : 12];
    for (int k = 0; k < expected.length; k++) {
      expected[k] =
          switch (name.charAt(0)) {
            case 'b' -> k % 2;
            case 'f' -> (k - 4) / 4f;
            case 'u' -> 23 * k;
            default -> k - 4;
          };
    }
    try (TensorLease lease = new TensorLease()) {
      assertThat(file.rows()).isEqualTo(rows);
      assertThat(name).startsWith(file.type().toString());
      assertThat(file.load(lease).toFloatArray()).isEqualTo(expected);
      assertThat(file.isMappable()).isEqualTo(!name.matches(".*(fortran|bigendian)"));
      if (file.isMappable()) {
        assertThat(file.view(lease).toFloatArray()).isEqualTo(expected);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"real/acm-nei_a.npy, pickled", "generated/int64-scalar.npy, scalar"})
  void picklesAndScalarsAreRefusedByName(String name, String reason) {
    Path path = SharedData.unpack("raw", "npy").resolve(name);
    assertThatThrownBy(() -> NpyFile.open(path)).hasMessageContainingAll(path.toString(), reason);
  }

  @Test
  void aHugeHeaderOrShapeIsRefusedBeforeAnythingIsAllocated() throws IOException {
    Path path =
        Files.write(
            folder.resolve("a.npy"),
            "\u0093NUMPY\2\0\377\377\377\377{".getBytes(StandardCharsets.ISO_8859_1));
    assertThatThrownBy(() -> NpyFile.open(path))
        .hasMessageContainingAll("4294967295 bytes", "limit is 10000");
    Files.write(path, NpyHeader.encode(DataType.FLOAT32, 1L << 40, 1L << 40));
    assertThatThrownBy(() -> NpyFile.open(path)).hasMessageContaining("too large");
  }

  @Test
  void aDamagedHeaderIsReadOrRefusedByName() throws IOException {
    byte[] header = NpyHeader.encode(DataType.INT32, 2, 3);
    SplittableRandom random = new SplittableRandom(1);
    Path path = folder.resolve("a.npy");
    for (int round = 0; round < 1000; round++) {
      byte[] bytes = Arrays.copyOf(header, header.length + 24);
      bytes[random.nextInt(72)] = (byte) random.nextInt(256);
      try (TensorLease lease = new TensorLease()) {
        assertThat(NpyFile.open(Files.write(path, bytes)).load(lease).toIntArray()).hasSize(6);
      } catch (IllegalArgumentException refusal) {
        assertThat(refusal).hasMessageStartingWith(path.toString());
      }
    }
  }
}
