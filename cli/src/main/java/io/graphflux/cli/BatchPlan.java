package io.graphflux.cli;

import io.graphflux.batch.SampledBatch;
import io.graphflux.batch.SeedBatch;
import io.graphflux.items.Items;
import io.graphflux.pipeline.Stage;

/**
 * What {@code train} makes its batches of.
 *
 * @param items those that an epoch starts from: the training set, parts or the roots of walks
 * @param size the items in a batch
 * @param blocks whether a batch has a block for each layer, and is no subgraph
 */
record BatchPlan(
    int layers, Items items, int size, Stage<SeedBatch, SampledBatch> sample, boolean blocks) {}
