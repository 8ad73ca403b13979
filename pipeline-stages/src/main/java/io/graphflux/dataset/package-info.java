/**
 * Graphs, features and tasks in a folder with a {@code metadata.yaml}, or generated. Whoever opens
 * a data set closes it; its files are never written. Its graph, tasks and ids are freed with it,
 * and any thread may use them.
 */
@NullMarked
package io.graphflux.dataset;

import org.jspecify.annotations.NullMarked;
