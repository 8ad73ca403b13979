package io.graphflux.internal.valkey;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.fixtures.LocalValkey;
import io.graphflux.internal.valkey.ValkeyShards.RowKey;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ValkeyShardsTest {
  @Test
  void rowsAreSpreadByNumberAndComeBackInOrder(@TempDir Path first, @TempDir Path second)
      throws IOException {
    try (LocalValkey even = new LocalValkey(first);
        LocalValkey odd = new LocalValkey(second);
        ValkeyShards both =
            ValkeyShards.connect(List.of(Endpoint.parse(even.uri()), Endpoint.parse(odd.uri())));
        ValkeyShards onlyOdd = ValkeyShards.connect(List.of(Endpoint.parse(odd.uri())))) {
      List<RowKey> keys = List.of(new RowKey("t", 3), new RowKey("t", 0), new RowKey("u *\r\n", 3));
      both.write(keys.subList(0, 2), List.of(new byte[5], new byte[0]));
      both.write(keys.subList(2, 3), List.of(new byte[2]), Duration.ofHours(1));
      assertThat(lengths(both, keys)).containsExactly(5, 0, 2);
      assertThat(lengths(onlyOdd, keys)).containsExactly(5, -1, 2);
      both.delete(keys.subList(0, 2));
      assertThat(lengths(both, keys)).containsExactly(-1, -1, 2);
      assertThatThrownBy(() -> both.write(keys, List.of()))
          .hasMessageContaining("3 keys and 0 rows");
    }
  }

  private static List<Integer> lengths(ValkeyShards shards, List<RowKey> keys) {
    return shards.read(keys).stream()
        .map(row -> row.map(bytes -> bytes.length).orElse(-1))
        .toList();
  }
}
