package io.graphflux.pipeline;

import io.graphflux.batch.Batch;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** A Flight Recorder event. Its name and fields are public API. */
@Name("io.graphflux.Stage")
@Label("Pipeline stage")
@Description("One stage's work on one batch")
@Category("GraphFlux")
@StackTrace(false)
final class StageEvent extends Event {
  @Label("Stage")
  String stage = "";

  @Label("Device")
  String device = "";

  @Label("Epoch")
  int epoch;

  @Label("Batch")
  long batch;

  @Label("Bytes added")
  @DataAmount
  long bytes;

  @Label("Failed")
  boolean failed;

  static StageEvent begun() {
    StageEvent event = new StageEvent();
    event.begin();
    return event;
  }

  void describe(String name, Batch input, long added, boolean threw) {
    stage = name;
    device = input.device().name();
    epoch = input.position().epoch();
    batch = input.position().index();
    bytes = added;
    failed = threw;
  }
}
