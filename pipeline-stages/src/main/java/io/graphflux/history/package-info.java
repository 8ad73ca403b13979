/**
 * Historical embeddings (GNNAutoScale). A batch is some parts of a graph and their one-hop halo; at
 * each layer it pushes its own nodes' rows to a {@link History} and pulls the halo's. Histories are
 * used in order, by the training thread, so prefetch never changes what is read. A history is freed
 * with its lease.
 */
@NullMarked
package io.graphflux.history;

import org.jspecify.annotations.NullMarked;
