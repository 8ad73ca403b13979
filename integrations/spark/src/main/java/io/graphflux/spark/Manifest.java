package io.graphflux.spark;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a data set holds, by type in sorted order. It is written last, as JSON. */
record Manifest(
    int version,
    String id,
    int shards,
    Map<String, NodeTables> nodes,
    Map<String, EdgeTables> edges)
    implements Serializable {
  static final int VERSION = 1;
  static final List<String> SPLITS = List.of("train", "validation", "test");

  private static final String FILE = "manifest.json";
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

  /** {@code ids} names a Parquet folder with the columns {@code id} and {@code node}. */
  record NodeTables(
      int count,
      String ids,
      Map<String, Table> features,
      int classCount,
      Map<String, Labelled> splits)
      implements Serializable {}

  /** The nodes of one split, ascending, and their classes. */
  record Labelled(Table seeds, Table labels) implements Serializable {}

  /**
   * CSC shards by destination. An edge's id is its position, counted through all shards.
   *
   * @param ends for each destination, where its edges end within its shard
   */
  record EdgeTables(Table ends, Table sources, @Nullable Table weights) implements Serializable {}

  static Manifest read(Folder folder) {
    if (!folder.io(files -> files.exists(folder.path(FILE)))) {
      throw Checks.refuse(
          "%s has no %s; give a folder that a DatasetWriter has finished", folder.uri(), FILE);
    }
    try (InputStream in = folder.open(FILE)) {
      JsonNode tree = JSON.readTree(in);
      JsonNode version = tree.path("version");
      if (!version.isInt()) {
        throw Checks.refuse(
            "%s is damaged (it has no version); write the data set again", folder.path(FILE));
      }
      if (version.intValue() != VERSION) {
        throw Io.otherVersion(folder.path(FILE), version, VERSION);
      }
      return JSON.treeToValue(tree, Manifest.class);
    } catch (JacksonException e) {
      throw Checks.refuse(
          "%s is damaged (%s); write the data set again",
          folder.path(FILE), e.getOriginalMessage());
    } catch (IOException e) {
      throw folder.failure(e);
    }
  }

  void write(Folder folder) {
    ObjectWriter pretty = JSON.writerWithDefaultPrettyPrinter();
    NewFiles.write(folder, FILE, out -> out.drained().write(pretty.writeValueAsBytes(this)));
  }

  NodeTables nodesOf(String type) {
    return Checks.known("node type", type, nodes);
  }

  Map<String, Integer> nodeCounts() {
    Map<String, Integer> counts = new LinkedHashMap<>();
    nodes.forEach((type, tables) -> counts.put(type, tables.count()));
    return counts;
  }
}
