/** Reads, checks and writes the parts of a data set's folder. */
@NullMarked
package io.graphflux.internal.folder;

import org.jspecify.annotations.NullMarked;
