package io.graphflux.samples;

import static org.assertj.core.api.Assertions.assertThat;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.device.Tensor;
import io.graphflux.fixtures.Pipelines;
import io.graphflux.graph.Graph;
import io.graphflux.items.ItemSet;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;
import io.graphflux.sampling.Fanouts;
import io.graphflux.sampling.Negatives;
import io.graphflux.sampling.Sampler;
import io.graphflux.sampling.Walks;
import io.graphflux.stages.Stages;
import io.graphflux.testing.Snapshot;
import io.graphflux.testing.TinyGraphs;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class PostgresStoreTest {
  private static final int NODES = 2000;
  private static final int EDGES = 30_000;

  @Test
  void batchesAreThoseOfTheLoadedGraphAndEachSeesOneVersion(@TempDir Path folder) throws Exception {
    SplittableRandom random = new SplittableRandom(1);
    int[] sources = random.ints(EDGES, 0, NODES).toArray();
    int[] destinations = random.ints(EDGES, 0, NODES).toArray();
    float[] weights = new float[EDGES];
    IntStream.range(0, EDGES).forEach(edge -> weights[edge] = random.nextFloat());
    Graph loaded =
        Graph.builder()
            .nodes("", NODES)
            .edges("", sources, destinations)
            .edgeAttribute("", "weight", Tensor.ofFloats(weights))
            .build();
    try (LocalPostgres server = new LocalPostgres(folder)) {
      execute(
          server.database(),
          "CREATE TABLE edges AS SELECT id - 1 AS id, source, destination, weight FROM unnest(?, ?, ?) WITH ORDINALITY AS given(source, destination, weight, id)",
          sources,
          destinations,
          weights);
      for (String column : List.of("id", "source", "destination")) {
        execute(server.database(), "CREATE INDEX ON edges (" + column + ")");
      }
      Graph graph = PostgresStore.graph(server.database(), NODES);
      assertThat(batches(graph)).hasSize(12).isEqualTo(batches(loaded));

      Stage<SampledBatch, SampledBatch> delete =
          Stage.blocking(
              "delete",
              batch -> {
                execute(server.database(), "DELETE FROM edges");
                return batch;
              });
      Flux<SampledBatch> cut =
          Items.of(ItemSet.of(5, 5))
              .batches(1)
              .epoch(0)
              .transform(Stages.inSubgraph(graph))
              .transform(delete)
              .transform(Stages.inSubgraph(graph));
      long before =
          Pipelines.first(
              Pipelines.seeds(5)
                  .transform(Stages.sampleNeighbors(loaded, Fanouts.fromSeeds(-1, -1))),
              batch -> batch.blocks().getFirst().edgeCount());
      assertThat(Pipelines.collect(cut, batch -> batch.blocks().getFirst().edgeCount()))
          .containsExactly(before, 0L);
    }
  }

  private static List<Snapshot> batches(Graph graph) {
    Flux<SeedBatch> nodes = Items.of(ItemSet.range(256)).shuffle(1).batches(64).epoch(0);
    Flux<SeedBatch> links =
        Items.of(Pipelines.links("", IntStream.range(0, 64).toArray())).batches(8).epoch(0);
    Fanouts fanouts = Fanouts.fromSeeds(5, 5);
    return Stream.of(
            nodes.transform(Stages.sampleNeighbors(graph, fanouts, Sampler.labor())),
            nodes
                .transform(Stages.randomWalks(graph, Walks.of(4).node2vec(2, 0.5)))
                .transform(
                    Stages.sampleNeighbors(graph, fanouts, Sampler.uniform().weightedBy("weight"))),
            links
                .transform(Stages.sampleNegatives(graph, Negatives.uniform(2).trueOnly()))
                .transform(Stages.sampleNeighbors(graph, fanouts)))
        .map(
            batches ->
                batches
                    .transform(Stages.fetchFeatures(TinyGraphs.features(graph), "feat"))
                    .transform(Stages.prefetch(4)))
        .flatMap(batches -> Pipelines.collect(batches, Snapshot::of).stream())
        .toList();
  }

  private static void execute(DataSource database, String sql, Object... parameters) {
    try (Connection connection = database.getConnection();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      statement.execute();
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }
}
