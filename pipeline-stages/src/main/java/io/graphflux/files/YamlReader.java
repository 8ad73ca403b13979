package io.graphflux.files;

import io.graphflux.errors.Checks;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.MappingStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/**
 * Reads a YAML document from the parser's events, so that its depth and what its aliases expand to
 * are limited before they cost anything. Tags are ignored: no object is ever constructed.
 */
final class YamlReader {
  private static final long MOST_BYTES = 2 << 20;
  private static final int MOST_DEPTH = 32;
  private static final long MOST_VALUES = 500_000;
  private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

  private final Path file;
  private final Iterator<Event> events;
  private final Map<String, YamlNode> anchors = new HashMap<>();
  private long values;

  private YamlReader(Path file, Iterator<Event> events) {
    this.file = file;
    this.events = events;
  }

  static YamlNode read(Path file) {
    long bytes = Io.regularFile(file).size();
    if (bytes > MOST_BYTES) {
      throw Checks.refuse(
          "%s has %d bytes, and the limit is %d; keep arrays in .npy files",
          file, bytes, MOST_BYTES);
    }
    try (InputStream in = Files.newInputStream(file)) {
      LoadSettings settings = LoadSettings.builder().build();
      StreamReader text = new StreamReader(settings, new YamlUnicodeReader(in));
      return new YamlReader(file, new ParserImpl(settings, text)).document();
    } catch (MarkedYamlEngineException e) {
      int line = e.getProblemMark().map(mark -> mark.getLine() + 1).orElse(1);
      throw Checks.refuse("%s, line %d: %s; correct the YAML", file, line, e.getProblem());
    } catch (YamlEngineException e) {
      throw Checks.refuse("%s is not YAML text (%s); save it as UTF-8", file, e.getMessage());
    } catch (IOException e) {
      throw Io.cannotRead(file, e);
    }
  }

  private YamlNode document() {
    YamlNode root = new YamlNode(file, 1, "the document", null, 1);
    while (events.hasNext()) {
      if (events.next() instanceof NodeEvent event) {
        YamlNode next = node(event, 0);
        if (!root.isAbsent() && !next.isAbsent()) {
          throw next.refuse("a second document starts here; keep one");
        }
        root = next.isAbsent() ? root : next;
      }
    }
    return root;
  }

  private YamlNode node(Event event, int depth) {
    int line = event.getStartMark().map(mark -> mark.getLine() + 1).orElse(1);
    YamlNode here = new YamlNode(file, line, "the document", null, 1);
    if (depth > MOST_DEPTH) {
      throw here.refuse("values are nested more than " + MOST_DEPTH + " deep; flatten them");
    }
    if (event instanceof AliasEvent alias) {
      YamlNode target = anchors.get(alias.getAlias().getValue());
      if (target == null) {
        throw here.refuse(
            "the alias *"
                + Io.excerpt(alias.getAlias().getValue())
                + " has no finished anchor; define it first");
      }
      count(here, target.size());
      return target;
    }
    long before = values;
    count(here, 1);
    Object value =
        switch (event) {
          case ScalarEvent scalar ->
              scalar.isPlain() && NULLS.contains(scalar.getValue()) ? null : scalar.getValue();
          case MappingStartEvent _ -> mapping(children(depth));
          default -> children(depth);
        };
    YamlNode node = new YamlNode(file, line, here.key(), value, values - before);
    ((NodeEvent) event).getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), node));
    return node;
  }

  private void count(YamlNode place, long more) {
    values += more;
    if (values > MOST_VALUES) {
      throw place.refuse(
          "with aliases expanded there are more than "
              + MOST_VALUES
              + " values; use fewer aliases");
    }
  }

  private List<YamlNode> children(int depth) {
    List<YamlNode> children = new ArrayList<>();
    for (Event next = events.next(); !(next instanceof CollectionEndEvent); next = events.next()) {
      children.add(node(next, depth + 1));
    }
    return children;
  }

  private static Map<String, YamlNode> mapping(List<YamlNode> keysAndValues) {
    Map<String, YamlNode> entries = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.size(); i += 2) {
      YamlNode key = keysAndValues.get(i);
      String name = key.textOr("null");
      if (entries.put(name, keysAndValues.get(i + 1)) != null) {
        throw key.refuse(
            "the key \""
                + Io.excerpt(name)
                + "\" appears twice; keep one, or start a new item with \"- \"");
      }
    }
    YamlNode merged = entries.remove("<<");
    if (merged != null) {
      for (YamlNode base : merged.value() instanceof List ? merged.items() : List.of(merged)) {
        base.keys().forEach(name -> entries.putIfAbsent(name, base.get(name)));
      }
    }
    return entries;
  }
}
