/**
 * Data sets, pipelines, training and inference on Apache Spark. Everything here is called on the
 * driver, except for {@link Shard}, which a task is handed. Spark does all scheduling and retrying.
 * Nothing here is closed.
 */
@NullMarked
package io.graphflux.spark;

import org.jspecify.annotations.NullMarked;
