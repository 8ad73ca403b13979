package io.graphflux.dataset;

import io.graphflux.files.YamlNode;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * How much of a stream of updates a graph reflects.
 *
 * @param updates how many it has taken, which is the number of its version
 * @param offsets for each log, such as a Kafka partition, the offset from which to replay it
 * @param latestTime the greatest time that any edge or node has had, or {@code Long.MIN_VALUE}
 * @param expiredBefore edges before this time are gone; {@code Long.MIN_VALUE} if none are
 */
public record StreamPosition(
    long updates, Map<String, Long> offsets, long latestTime, long expiredBefore) {
  /** Before any update. */
  public static final StreamPosition START =
      new StreamPosition(0, Map.of(), Long.MIN_VALUE, Long.MIN_VALUE);

  /** The key in metadata.yaml, which GraphBolt ignores. */
  static final String KEY = "stream";

  private static final int VERSION = 1;

  public StreamPosition {
    offsets = Map.copyOf(offsets);
  }

  static Optional<StreamPosition> read(YamlNode section) {
    if (!Metadata.hasVersion(section, VERSION)) {
      return Optional.empty();
    }
    Map<String, Long> offsets = new HashMap<>();
    for (YamlNode log : section.get("logs").items()) {
      offsets.put(log.get("name").text(), number(log.get("offset")));
    }
    return Optional.of(
        new StreamPosition(
            number(section.get("updates")),
            offsets,
            number(section.get("latest_time")),
            number(section.get("expired_before"))));
  }

  Map<String, Object> describe() {
    Map<String, Object> section = DatasetDraft.mapping("version", VERSION, "updates", updates);
    section.putAll(
        DatasetDraft.mapping("latest_time", latestTime, "expired_before", expiredBefore));
    section.put(
        "logs",
        new TreeMap<>(offsets)
            .entrySet().stream()
                .map(log -> DatasetDraft.mapping("name", log.getKey(), "offset", log.getValue()))
                .toList());
    return section;
  }

  private static long number(YamlNode value) {
    try {
      return Long.parseLong(value.text());
    } catch (NumberFormatException _) {
      throw value.expected("a whole number");
    }
  }
}
