package io.graphflux.cli;

import io.graphflux.training.Model;
import io.graphflux.training.Scores;
import io.graphflux.training.Trainer;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/**
 * One way for {@code train} to train and test.
 *
 * @param validation measures the model's current weights
 * @param test gives the scores of the model's current weights on the test set
 */
record TrainingJob(
    Model model, Trainer trainer, DoubleSupplier validation, Supplier<Scores> test) {}
