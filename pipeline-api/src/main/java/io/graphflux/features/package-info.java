/**
 * Rows of numbers per node or edge, and the store that names them. Any thread may read. An update
 * is seen by every read that starts after it returns. Nothing here owns memory or is closed.
 */
@NullMarked
package io.graphflux.features;

import org.jspecify.annotations.NullMarked;
