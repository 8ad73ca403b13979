package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.graphflux.dataset.Dataset;
import io.graphflux.features.FeatureKey;
import io.graphflux.importer.Importer;
import io.graphflux.importer.Input;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PostgresImportTest {
  /** A result that is sent whole has no named cursor, and then this query has no rows. */
  private static final String EDGES =
      "SELECT i AS source, (i + 1) % 5000 AS target FROM generate_series(0, 4999) i"
          + " WHERE EXISTS (SELECT FROM pg_cursors WHERE name <> '') ORDER BY i";

  private static final String NODES =
      "SELECT i AS id, ARRAY[i, 0.5]::real[] AS vector, i = 7 AS flag, (i / 4.0)::numeric(9, 2) AS price"
          + " FROM generate_series(0, 4999) i ORDER BY i";

  @Test
  void rowsStreamThroughACursorAndTheConnectionStaysAsItWas(@TempDir Path server, @TempDir Path out)
      throws IOException, SQLException {
    try (LocalPostgres postgres = new LocalPostgres(server);
        Connection connection = postgres.database().getConnection()) {
      assertThatThrownBy(() -> Importer.of(Input.query(connection, "SELECT 1 / 0")).writeTo(out))
          .hasMessageContaining("division by zero");
      Importer.of(Input.query(connection, EDGES))
          .nodes(Input.query(connection, NODES))
          .writeTo(out);

      assertThat(connection.getAutoCommit()).isTrue();
      try (Dataset data = Dataset.open(out)) {
        assertThat(data.graph().edgeCount()).isEqualTo(5000);
        assertThat(data.features().read(FeatureKey.node("feat"), 7).toFloatArray())
            .containsExactly(7, 0.5f, 1, 1.75f);
      }
    }
  }

  @Test
  void paddingIsNoPartOfAnIdAndArraysMayHaveGaps(@TempDir Path server, @TempDir Path out)
      throws IOException, SQLException {
    String edges = "SELECT 'a'::char(8) AS source, 'b'::text AS target";
    String nodes =
        """
        SELECT * FROM (VALUES ('a', NULL, ARRAY[[true], [false]]), ('b', ARRAY[NULL, 0.5], ARRAY[[false], [true]]))
          AS given(id, vector, flags)\
        """;
    try (LocalPostgres postgres = new LocalPostgres(server);
        Connection connection = postgres.database().getConnection()) {
      Importer.of(Input.query(connection, edges))
          .nodes(Input.query(connection, nodes))
          .writeTo(out);
    }
    try (Dataset data = Dataset.open(out)) {
      assertThat(data.graph().nodeCount()).isEqualTo(2);
      assertThat(data.features().read(FeatureKey.node("feat"), 0, 1).toFloatArray())
          .containsExactly(0, 0, 1, 0, 0, 0.5f, 0, 1);
    }
  }

  @Test
  void itsOwnCsvHasTheSameFlagsAndArrays(@TempDir Path folder) throws IOException {
    Path edges = Files.writeString(folder.resolve("edges.csv"), "source,target\na,b\nb,c\n");
    Path nodes =
        Files.writeString(
            folder.resolve("nodes.csv"),
            """
            id,flag,vector,token
            a,t,"{0.5,NULL}",{6F9619FF-8B86}
            b,f,,{7C9E6679-7425}
            c,,"{1,-2e3}",{0F8FAD5B-D9CB}
            """);
    Importer.of(Input.file(edges)).nodes(Input.file(nodes)).writeTo(folder.resolve("out"));
    try (Dataset data = Dataset.open(folder.resolve("out"))) {
      assertThat(data.features().read(FeatureKey.node("feat"), 0, 1, 2).toFloatArray())
          .containsExactly(1, 0.5f, 0, 0, 0, 0, 0, 1, -2000);
    }
  }
}
