/** GraphSAGE, plain and relational. */
@NullMarked
package io.graphflux.internal.sage;

import org.jspecify.annotations.NullMarked;
