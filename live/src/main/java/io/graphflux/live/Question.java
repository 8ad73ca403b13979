package io.graphflux.live;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks a {@link Scorer} about a node or a link, under your own ids.
 *
 * @param type of the node or link; null for the only one that the model was trained on
 * @param ids the node, or the source and the destination
 * @param time for a model that sees only the past; null for a node's own time, or else for now
 */
public record Question(@Nullable String type, List<String> ids, @Nullable Long time)
    implements Message {
  public Question {
    ids = List.copyOf(ids);
  }

  public static Question node(String id) {
    return new Question(null, List.of(id), null);
  }

  public static Question link(String source, String destination) {
    return new Question(null, List.of(source, destination), null);
  }

  public Question ofType(String name) {
    return new Question(name, ids, time);
  }

  public Question at(long moment) {
    return new Question(type, ids, moment);
  }
}
