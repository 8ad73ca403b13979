package io.graphflux.report;

import static java.util.Objects.requireNonNull;

import io.graphflux.pipeline.Activity;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The last batches of a run: a row per thread or stream, and a bar per activity. */
final class TimelineChart {
  private static final int BATCHES = 12;
  private static final double LEFT = 170;
  private static final double RIGHT = 930;
  private static final double ROW = 22;

  private final List<Activity> shown;
  private final long start;
  private final List<String> lanes;
  private final List<String> names;

  TimelineChart(List<Activity> recent) {
    List<Activity> waits =
        recent.stream().filter(activity -> activity.name().equals(Activity.WAITING)).toList();
    start = waits.isEmpty() ? 0 : waits.get(Math.max(0, waits.size() - BATCHES)).startNanos();
    shown =
        waits.isEmpty()
            ? List.of()
            : onFewRows(
                recent.stream().filter(activity -> activity.endNanos() - start > 0).toList());
    lanes = shown.stream().map(Activity::lane).distinct().sorted().toList();
    names = shown.stream().map(Activity::name).distinct().toList();
  }

  Markup render() {
    double end =
        shown.stream().mapToDouble(activity -> millis(activity.endNanos())).max().orElse(1);
    Axis time = Axis.upTo(end, 0, LEFT, RIGHT);
    double bottom = ROW * lanes.size();
    return Markup.of(
        "<figure class=\"wide\"><figcaption>The last batches, by thread and stream</figcaption><svg viewBox=\"0 0 960 %s\" role=\"img\" aria-label=\"Timeline\">%s%s%s<text x=\"550\" y=\"%s\" text-anchor=\"middle\">milliseconds</text></svg>%s</figure>",
        bottom + 38,
        Markup.each(
            time.ticks(),
            tick ->
                Markup.of(
                    "<path class=\"grid\" d=\"M%s 0V%s\"/><text x=\"%s\" y=\"%s\" text-anchor=\"middle\">%s</text>",
                    time.at(tick), bottom, time.at(tick), bottom + 15, Axis.label(tick))),
        Markup.each(
            lanes,
            lane ->
                Markup.of(
                    "<text x=\"%s\" y=\"%s\" text-anchor=\"end\">%s</text>",
                    LEFT - 8, ROW * lanes.indexOf(lane) + 14, lane)),
        Markup.each(shown, activity -> bar(activity, time)),
        bottom + 33,
        Markup.legend(names, this::color));
  }

  private Markup bar(Activity activity, Axis time) {
    double left = time.at(Math.max(0, millis(activity.startNanos())));
    return Markup.of(
        "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"16\" fill=\"%s\"><title>%s: %s ms</title></rect>",
        left,
        ROW * lanes.indexOf(activity.lane()) + 2,
        Math.max(1, time.at(millis(activity.endNanos())) - left - 0.5),
        color(activity.name()),
        activity.name(),
        activity.nanos() / 1e6);
  }

  private String color(String name) {
    return name.equals(Activity.WAITING)
        ? "#bbb"
        : Markup.color(
            names.stream().filter(other -> !other.equals(Activity.WAITING)).toList().indexOf(name));
  }

  private double millis(long nanos) {
    return (nanos - start) / 1e6;
  }

  /** Every epoch starts new workers, so a worker takes over the row of one that has ended. */
  private static List<Activity> onFewRows(List<Activity> activities) {
    Map<String, Long> lastEnds =
        activities.stream()
            .collect(Collectors.toMap(Activity::lane, Activity::endNanos, Math::max));
    List<Long> busyUntil = new ArrayList<>();
    Map<String, Integer> rows = new HashMap<>();
    List<Activity> moved = new ArrayList<>(activities);
    moved.sort(Comparator.comparingLong(Activity::startNanos));
    for (int i = 0; i < moved.size(); i++) {
      Activity old = moved.get(i);
      if (old.lane().startsWith("graphflux-worker-")) {
        long until = requireNonNull(lastEnds.get(old.lane()));
        int row =
            rows.computeIfAbsent(old.lane(), _ -> freeRow(busyUntil, old.startNanos(), until));
        String lane = "worker " + (1 + row);
        moved.set(
            i,
            new Activity(
                old.name(), lane, old.startNanos(), old.nanos(), old.bytes(), old.failed()));
      }
    }
    return moved;
  }

  private static int freeRow(List<Long> busyUntil, long from, long until) {
    for (int row = 0; row < busyUntil.size(); row++) {
      if (busyUntil.get(row) <= from) {
        busyUntil.set(row, until);
        return row;
      }
    }
    busyUntil.add(until);
    return busyUntil.size() - 1;
  }
}
