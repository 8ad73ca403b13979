package io.graphflux.importer;

import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.gson.stream.JsonReader;
import io.graphflux.files.Io;
import io.graphflux.files.NpyFile;
import io.graphflux.graph.EdgeType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;

/** The layouts in which Flickr and Yelp (GraphSAINT's) and Reddit (DGL's) are published. */
record SaintLayout(Context context, Plan plan) {
  private static final List<String> ROLES = List.of("tr", "va", "te");

  /** Adds the data set in {@code folder}, if it has one of these layouts. */
  boolean add(Path folder) {
    Path saint = folder.resolve("adj_full.npz");
    Path graph = Files.exists(saint) ? saint : folder.resolve("reddit_graph.npz");
    if (!Files.exists(graph)) {
      return false;
    }
    plan.add(EdgeType.UNTYPED, NumpyArchive.open(context, graph).sparse());
    if (graph.equals(saint)) {
      addSaint(folder, plan.nodes(""));
    } else {
      addReddit(NumpyArchive.open(context, folder.resolve("reddit_data.npz")), plan.nodes(""));
    }
    return true;
  }

  private void addReddit(NumpyArchive data, Plan.Nodes nodes) {
    Source.Dense features = data.array("feature");
    nodes.features.put(Plan.FEATURE, new Source.Dense(features.origin(), features.file(), true));
    nodes.labels = data.array("label");
    Table types = new Sources(context).table(data.array("node_types"));
    addSets(
        nodes, types.origin(), part -> "SELECT rowid FROM " + types + " WHERE c0 - 1 = " + part);
  }

  private void addSaint(Path folder, Plan.Nodes nodes) {
    Path features = folder.resolve("feats.npy");
    nodes.features.put(
        Plan.FEATURE, new Source.Dense(features.toString(), NpyFile.open(features), true));
    Path classes = folder.resolve("class_map.json");
    List<Column> columns =
        List.of(Column.at(0, "id", Column.Kind.TEXT), Column.at(1, "label", Column.Kind.TEXT));
    String labels = read(classes, false);
    nodes.labels = Table.of(context.db(), classes.toString(), labels, columns, true);
    Path roles = folder.resolve("role.json");
    String members = read(roles, true);
    String query = "SELECT c1 FROM " + members + " WHERE c0 = '%s'";
    addSets(nodes, roles.toString(), part -> query.formatted(ROLES.get(part)));
  }

  private void addSets(Plan.Nodes nodes, String origin, IntFunction<String> ids) {
    for (int part = 0; part < ROLES.size(); part++) {
      String stored = context.db().store("SELECT #1::VARCHAR AS c0 FROM (" + ids.apply(part) + ")");
      Table table = Table.unnamed(context.db(), origin, stored, 1, Column.Kind.TEXT);
      nodes.sets.put(part, new Plan.Members(table, false));
    }
  }

  /**
   * Streams one JSON object into two columns of text, with a row for each item of a list if {@code
   * spread}. DuckDB would hold all of it in memory.
   */
  private String read(Path file, boolean spread) {
    long _ = Io.regularFile(file).size();
    Database.Filler filler =
        rows -> {
          try (JsonReader json = new JsonReader(Files.newBufferedReader(file))) {
            json.beginObject();
            while (json.hasNext()) {
              String key = json.nextName();
              JsonElement value = JsonParser.parseReader(json);
              for (JsonElement item : spread ? value.getAsJsonArray() : List.of(value)) {
                String text = item.isJsonArray() ? item.toString() : item.getAsString();
                rows.beginRow().append(key).append(text).endRow();
              }
            }
            json.endObject();
          } catch (IllegalStateException | UnsupportedOperationException | JsonParseException e) {
            throw new IOException(e.getMessage(), e);
          }
        };
    return context.db().reading(file.toString()).fill(List.of("VARCHAR", "VARCHAR"), filler);
  }
}
