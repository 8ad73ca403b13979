/** Programs that measure the figures in the docs. */
@NullMarked
package io.graphflux.benchmarks;

import org.jspecify.annotations.NullMarked;
