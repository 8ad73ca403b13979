/** Refusals of bad input, so that your own stages, stores and models word them as ours do. */
@NullMarked
package io.graphflux.errors;

import org.jspecify.annotations.NullMarked;
