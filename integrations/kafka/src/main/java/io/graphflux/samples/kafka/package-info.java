/** A service to read and copy: a live graph that follows a Kafka topic, and is scored over HTTP. */
@NullMarked
package io.graphflux.samples.kafka;

import org.jspecify.annotations.NullMarked;
