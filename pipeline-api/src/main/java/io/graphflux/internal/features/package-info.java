/** What features and their readers share: checks, views and conversions. */
@NullMarked
package io.graphflux.internal.features;

import org.jspecify.annotations.NullMarked;
