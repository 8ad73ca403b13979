/** What a training run spent its time and memory on: as one line, and as a page. */
@NullMarked
package io.graphflux.report;

import org.jspecify.annotations.NullMarked;
