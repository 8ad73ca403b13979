/**
 * A {@link io.graphflux.live.LiveGraph} takes {@link io.graphflux.live.Update}s while pipelines
 * sample it, and a {@link io.graphflux.live.Scorer} answers questions about it. Every update makes
 * a version, and a batch reads one version until it is closed. No bit of a batch depends on when
 * changes are merged.
 */
@NullMarked
package io.graphflux.live;

import org.jspecify.annotations.NullMarked;
