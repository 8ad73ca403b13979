package io.graphflux.live;

import java.util.List;

/** What became of one {@link Question}. */
public sealed interface Answer {
  Question question();

  /**
   * A prediction.
   *
   * @param ids those of the question, as the data set has them: as {@code Long} or {@code String}
   * @param scores probabilities or quantities
   * @param version that of the graph which it saw
   */
  record Scored(Question question, List<Object> ids, List<Float> scores, long version)
      implements Answer {}

  /** A question that has no answer, such as one about an unknown id. */
  record Refused(Question question, String reason) implements Answer {}
}
