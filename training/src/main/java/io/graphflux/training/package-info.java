/**
 * Reference models that train on a pipeline's batches, on any device. A {@link Model} steps in your
 * own loop or under a {@link Trainer}, which takes any {@link Trainable} too, and {@link Scores}
 * measures it. On one device, the weights follow from the seeds alone. A model, a {@link
 * HistoryTraining} and a {@link Checkpoint} are closed by their maker; nothing else is.
 */
@NullMarked
package io.graphflux.training;

import org.jspecify.annotations.NullMarked;
