/** What lies under {@code io.graphflux.files}: raw reads, mappings, marks and permissions. */
@NullMarked
package io.graphflux.internal.files;

import org.jspecify.annotations.NullMarked;
