/**
 * Reads and writes files as GraphFlux does: NumPy arrays, YAML, and drafts that appear whole or not
 * at all. Whoever starts a draft or a stream closes it.
 */
@NullMarked
package io.graphflux.files;

import org.jspecify.annotations.NullMarked;
