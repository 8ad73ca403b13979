package io.graphflux.samples;

import io.graphflux.device.DataType;
import io.graphflux.device.Lease;
import io.graphflux.graph.EdgeRequest;
import io.graphflux.graph.Graph;
import io.graphflux.graph.GraphStore;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A graph in the table {@code edges(id, source, destination, weight)}, which has an index on each
 * of its first three columns. Each batch reads in a transaction of its own.
 */
public final class PostgresStore implements GraphStore {
  private interface Row {
    void read(ResultSet row) throws SQLException;
  }

  private final DataSource database;
  private final int nodes;

  /** Null outside a batch. */
  private final @Nullable Connection transaction;

  private PostgresStore(DataSource database, int nodes, @Nullable Connection transaction) {
    this.database = database;
    this.nodes = nodes;
    this.transaction = transaction;
  }

  /** {@code database} is a pool with a connection for each batch that is open at once. */
  public static Graph graph(DataSource database, int nodes) {
    return Graph.of(new PostgresStore(database, nodes, null));
  }

  @Override
  public int nodeCount(String nodeType) {
    return nodes;
  }

  @Override
  public long edgeCount(String edgeType) {
    long[] count = {0};
    query("SELECT coalesce(max(id) + 1, 0) FROM edges", row -> count[0] = row.getLong(1));
    return count[0];
  }

  @Override
  public Map<String, DataType> edgeAttributes(String edgeType) {
    return Map.of("weight", DataType.FLOAT32);
  }

  @Override
  public void inEdges(List<EdgeRequest> requests) {
    requests.forEach(request -> answer(request, "destination"));
  }

  @Override
  public boolean outEdges(EdgeRequest request) {
    answer(request, "source");
    return true;
  }

  @Override
  public GraphStore snapshot(Lease lease) {
    return new PostgresStore(database, nodes, lease.once(database, Connection.class, this::begin));
  }

  private void answer(EdgeRequest request, String end) {
    query(
        "SELECT source, destination, id, weight FROM edges WHERE " + end + " = ANY(?)",
        row ->
            request
                .add(row.getInt(1), row.getInt(2), row.getLong(3))
                .with("weight", row.getFloat(4)),
        request.nodes());
  }

  private void query(String sql, Row reader, int[]... parameters) {
    try (Connection own = transaction == null ? begin() : null;
        PreparedStatement query =
            Objects.requireNonNullElse(own, transaction).prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        query.setObject(i + 1, parameters[i]);
      }
      for (ResultSet rows = query.executeQuery(); rows.next(); ) {
        reader.read(rows);
      }
    } catch (SQLException e) {
      throw new IllegalStateException("cannot read the edges: " + e.getMessage(), e);
    }
  }

  private Connection begin() {
    try {
      Connection connection = database.getConnection();
      connection.setAutoCommit(false);
      connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      return connection;
    } catch (SQLException e) {
      throw new IllegalStateException("cannot connect: " + e.getMessage(), e);
    }
  }
}
