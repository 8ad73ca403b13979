package io.graphflux.report;

import io.graphflux.device.MemoryUse;
import io.graphflux.internal.Ordered;
import io.graphflux.training.Trainer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** One self-contained HTML page about a run. It has no script and loads nothing. */
final class ReportPage {
  private static final double MIB = 1 << 20;
  private static final Markup STYLE =
      new Markup(
          """
      body{font:15px/1.45 system-ui,sans-serif;color:#222;max-width:1000px;margin:2em auto;padding:0 1em}
      h1,td{overflow-wrap:anywhere}
      main{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(400px,100%),1fr));gap:1.5em 2em}
      figure{margin:0}figcaption,caption{font-weight:600;margin-bottom:.4em;text-align:left}.wide{grid-column:1/-1}
      svg text{font-size:11px;fill:#555}.grid{stroke:#e4e4e4}
      polyline{fill:none;stroke-width:2.5;stroke-linecap:round;stroke-linejoin:round}
      .verdict{background:#f3f6f9;border-left:4px solid #0072b2;padding:.6em 1em}
      .legend{font-size:13px;margin:.2em 0}.legend span{margin-right:1em;display:inline-block}
      .legend i{display:inline-block;width:10px;height:10px;margin-right:.35em}
      table{border-collapse:collapse;align-self:start;font-size:14px}
      th{font-weight:400;color:#555;text-align:left;padding-right:1em;white-space:nowrap}tr{border-top:1px solid #e4e4e4}
      """);

  private ReportPage() {}

  static String render(
      String dataset, String metric, Map<String, ?> result, String bottleneck, Report log) {
    List<Trainer.Epoch> epochs = log.epochs();
    List<Report.Reading> readings = log.readings();
    double[] seconds = readings.stream().mapToDouble(Report.Reading::seconds).toArray();
    double[] misses = readings.stream().mapToDouble(reading -> 100 * reading.missRate()).toArray();
    Stream<Markup> parts =
        Stream.of(
            byEpoch("Training loss", epochs, Trainer.Epoch::loss),
            byEpoch("Validation " + metric, epochs, Trainer.Epoch::validationMetric),
            new TimelineChart(log.recent()).render(),
            new LineChart("Cache misses so far, %", "seconds", 0, seconds, Map.of("misses", misses))
                .render(),
            new LineChart("Off-heap memory, MiB", "seconds", 0, seconds, memory(readings)).render(),
            table("Result", result),
            table("Settings, in GraphFlux " + Report.VERSION, log.settings()),
            table(
                "Time in all, over all threads",
                Ordered.mapValues(
                    log.totals(), nanos -> String.format(Locale.ROOT, "%.3f s", nanos / 1e9))));
    return Markup.of(
            """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <title>GraphFlux: %s</title><style>%s</style></head>
            <body><h1>Training on %s</h1><p class="verdict"><b>Bottleneck:</b> %s</p><main>%s</main></body></html>
            """,
            dataset, STYLE, dataset, bottleneck, Markup.join(parts))
        .source();
  }

  private static Markup byEpoch(
      String title, List<Trainer.Epoch> epochs, ToDoubleFunction<Trainer.Epoch> value) {
    double[] numbers = epochs.stream().mapToDouble(Trainer.Epoch::number).toArray();
    double[] values = epochs.stream().mapToDouble(value).toArray();
    return new LineChart(title, "epoch", 1, numbers, Map.of(title, values)).render();
  }

  private static Map<String, double[]> memory(List<Report.Reading> readings) {
    Map<String, double[]> series = new LinkedHashMap<>();
    Function<String, double[]> line =
        name -> series.computeIfAbsent(name, _ -> new double[readings.size()]);
    for (int i = 0; i < readings.size(); i++) {
      for (Map.Entry<String, MemoryUse> device : readings.get(i).memory().entrySet()) {
        MemoryUse use = device.getValue();
        line.apply(device.getKey() + " batches and work space")[i] =
            (use.leased() + use.idle()) / MIB;
        line.apply(device.getKey() + " tables")[i] = use.tables() / MIB;
      }
    }
    return series;
  }

  private static Markup table(String caption, Map<String, ?> rows) {
    return Markup.of(
        "<table><caption>%s</caption>%s</table>",
        caption,
        Markup.each(
            rows.entrySet(),
            row ->
                Markup.of(
                    "<tr><th>%s</th><td>%s</td></tr>",
                    row.getKey(), String.valueOf(row.getValue()))));
  }
}
