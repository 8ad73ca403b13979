/** The {@code graphflux} command. Its flags are public; its classes are not. */
@NullMarked
package io.graphflux.cli;

import org.jspecify.annotations.NullMarked;
