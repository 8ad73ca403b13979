/** Turns tables into data sets. */
@SuppressWarnings("requires-automatic")
module io.graphflux.importer {
  requires transitive io.graphflux.stages;
  requires static com.google.errorprone.annotations;
  requires com.google.gson;
  requires de.siegmar.fastcsv;
  requires duckdb.jdbc;
  requires java.net.http;
  requires java.sql;

  exports io.graphflux.importer;
}
