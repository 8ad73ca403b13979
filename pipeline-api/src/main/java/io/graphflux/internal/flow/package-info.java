/** What the operators of one subscription share: its workers, its scope and its discard hook. */
@NullMarked
package io.graphflux.internal.flow;

import org.jspecify.annotations.NullMarked;
