/** The CUDA driver and cuBLAS. Nothing outside this package calls JCuda. */
@NullMarked
package io.graphflux.internal.cuda.driver;

import org.jspecify.annotations.NullMarked;
