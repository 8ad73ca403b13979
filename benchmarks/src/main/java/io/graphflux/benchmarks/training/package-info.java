/** The Java side of {@code benchmarks/training/jobs.py}. */
@NullMarked
package io.graphflux.benchmarks.training;

import org.jspecify.annotations.NullMarked;
