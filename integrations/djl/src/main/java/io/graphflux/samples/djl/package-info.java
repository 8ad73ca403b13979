/** A model written with DJL alone, trained by GraphFlux's trainer. */
@NullMarked
package io.graphflux.samples.djl;

import org.jspecify.annotations.NullMarked;
