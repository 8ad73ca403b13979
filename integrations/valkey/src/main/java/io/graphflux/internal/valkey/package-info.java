/** Connections to Valkey servers, and the layouts of the keys on them. */
@NullMarked
package io.graphflux.internal.valkey;

import org.jspecify.annotations.NullMarked;
