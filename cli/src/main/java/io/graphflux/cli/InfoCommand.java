package io.graphflux.cli;

import io.graphflux.dataset.Dataset;
import io.graphflux.dataset.Task;
import io.graphflux.errors.Checks;
import io.graphflux.features.Feature;
import io.graphflux.features.FeatureKey;
import io.graphflux.graph.EdgeType;
import io.graphflux.graph.Graph;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "info",
    description = "Check a data set, and print its types, counts, features, tasks and warnings.")
final class InfoCommand extends DatasetCommand {
  @Mixin private OpenOptions dataOptions = new OpenOptions();
  @Mixin private CommonOptions common = new CommonOptions();

  private final List<String> lines = new ArrayList<>();

  @Override
  public void run() {
    try (Dataset data = dataOptions.open(folder)) {
      Graph graph = data.graph();
      line("%s: %,d nodes, %,d edges", data.name(), graph.nodeCount(), graph.edgeCount());
      Map<String, Object> fields = new LinkedHashMap<>();
      fields.put("name", data.name());
      fields.put("nodes", graph.nodeCount());
      fields.put("edges", graph.edgeCount());
      fields.put(
          "node_types", counts("nodes", graph.nodeTypes(), type -> (long) graph.nodeCount(type)));
      fields.put(
          "edge_types",
          counts(
              "edges", graph.edgeTypes().stream().map(EdgeType::name).toList(), graph::edgeCount));
      fields.put(
          "features",
          data.features().keys().stream()
              .map(key -> table("feature", key, data.features().get(key)))
              .toList());
      fields.put(
          "attributes",
          graph.attributes().stream()
              .map(key -> table("attribute", key, graph.attribute(key)))
              .toList());
      fields.put("tasks", data.tasks().stream().map(this::task).toList());
      List<String> warnings = data.warnings();
      warnings.forEach(warning -> line("warning: %s", warning));
      fields.put("warnings", warnings);
      common.output().result(fields, "%s", String.join(System.lineSeparator(), lines));
    }
  }

  private Map<String, Long> counts(String what, List<String> types, Function<String, Long> count) {
    Map<String, Long> counts = new LinkedHashMap<>();
    for (String type : types) {
      if (!type.isEmpty()) {
        counts.put(type, count.apply(type));
        line("  %s %s: %,d", what, type, count.apply(type));
      }
    }
    return counts;
  }

  private Map<String, Object> table(String kind, FeatureKey key, Feature table) {
    line(
        "  %s %s \"%s\"%s: %,d x %,d %s",
        key.domain(),
        kind,
        key.name(),
        Checks.ofType(key.type()),
        table.rows(),
        table.columns(),
        table.dataType());
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("domain", key.domain().toString());
    fields.put("type", key.type());
    fields.put("name", key.name());
    fields.put("rows", table.rows());
    fields.put("columns", table.columns());
    fields.put("dtype", table.dataType().toString());
    return fields;
  }

  private Map<String, Object> task(Task task) {
    String items = task.isLink() ? "links" : task.isGraphLevel() ? "graphs" : "nodes";
    line(
        "  task \"%s\": %,d training, %,d validation and %,d test %s%s%s%s",
        task.name(),
        task.train().size(),
        task.validation().size(),
        task.test().size(),
        items,
        task.classCount() > 0
            ? ", " + task.classCount() + " classes"
            : task.isRegression() ? ", regression" : "",
        task.isMultilabel() ? ", multilabel" : "",
        task.metric().map(metric -> ", " + metric).orElse(""));
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", task.name());
    fields.put("items", items);
    fields.put("train", task.train().size());
    fields.put("validation", task.validation().size());
    fields.put("test", task.test().size());
    fields.put("num_classes", task.classCount());
    fields.put("multilabel", task.isMultilabel());
    fields.put("regression", task.isRegression());
    task.metric().ifPresent(metric -> fields.put("metric", metric));
    return fields;
  }

  /** Names come from the data, so control characters in them must not reach a terminal. */
  @com.google.errorprone.annotations.FormatMethod
  private void line(String format, Object... arguments) {
    lines.add(String.format(Locale.ROOT, format, arguments).replaceAll("\\p{Cc}", "?"));
  }
}
