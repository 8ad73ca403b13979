package io.graphflux.live;

/** What one line of JSON says. */
public sealed interface Message permits Update, Question {}
