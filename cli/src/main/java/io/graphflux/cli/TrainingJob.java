package io.graphflux.cli;

import io.graphflux.internal.fit.Session;
import io.graphflux.training.Scores;
import java.util.Map;

/** One way for {@code train} to train and test. Its creator closes it. */
interface TrainingJob extends AutoCloseable {
  Session session();

  int layers();

  /** What a checkpoint must have been made for, beyond the flags. */
  Map<String, String> fingerprints();

  /** The scores of the current weights on the test set. */
  Scores test();

  @Override
  void close();
}
