package io.graphflux.cli;

import static java.util.Objects.requireNonNull;

import io.graphflux.errors.Checks;
import io.graphflux.errors.Refusal;
import io.graphflux.importer.AmbiguousInputException;
import io.graphflux.importer.ImportReport;
import io.graphflux.importer.Importer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "import",
    description = "Turn tables, matrices or a known folder layout into a data set.")
final class ImportCommand implements Runnable {
  @Option(
      names = "--edges",
      required = true,
      paramLabel = "[TYPE=]FILE",
      description =
          "Edges: CSV, TSV, text, gzip, Parquet, .mtx, .npy, .npz[#ARRAY], sql:QUERY, or an OGB or DGL folder. TYPE is SOURCE:RELATION:TARGET.")
  private List<String> edges = new ArrayList<>();

  @Option(
      names = "--nodes",
      paramLabel = "[TYPE=]FILE",
      description = "A table of all nodes, with any features, labels and sets.")
  private List<String> nodes = new ArrayList<>();

  @Option(
      names = "--features",
      paramLabel = "[TYPE=]FILE",
      description = "Node features: a table with ids, or a matrix with a row a node.")
  private List<String> features = new ArrayList<>();

  @Option(
      names = "--labels",
      paramLabel = "[TYPE=]FILE",
      description = "Node labels: a table with ids, or an array with a row a node.")
  private List<String> labels = new ArrayList<>();

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "A new or empty folder.")
  private Path out = Path.of("");

  @Option(
      names = "--overwrite",
      description = "Replace the data set in --out. Other files there stay.")
  private boolean overwrite;

  @Option(names = "--undirected", description = "Add the reverse of each edge that has none.")
  private boolean undirected;

  @Option(
      names = "--split",
      paramLabel = "TRAIN,VAL,TEST",
      split = ",",
      hideParamSyntax = true,
      description =
          "Shares of the labelled nodes (default: 0.8,0.1,0.1), or without labels of the edges, to predict links.")
  private double @Nullable [] shares;

  @Option(names = "--split-by-time", description = "Split from earliest to latest, not at random.")
  private boolean byTime;

  @Option(
      names = "--train-ids",
      paramLabel = "[TYPE=]FILE",
      description = "The training nodes, as ids or a mask.")
  private List<String> train = new ArrayList<>();

  @Option(
      names = "--validation-ids",
      paramLabel = "[TYPE=]FILE",
      description = "The validation nodes.")
  private List<String> validation = new ArrayList<>();

  @Option(names = "--test-ids", paramLabel = "[TYPE=]FILE", description = "The test nodes.")
  private List<String> test = new ArrayList<>();

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      converter = ByteSize.class,
      description = "Memory for joins and sorts, beyond which they use the disk (default: 2G).")
  private @Nullable Long memory;

  @Spec private @Nullable CommandSpec spec;
  @Mixin private TableOptions tables = new TableOptions();
  @Mixin private InputOptions sources = new InputOptions();
  @Mixin private CommonOptions common = new CommonOptions();

  @Override
  public void run() {
    Output output = common.output();
    try (InputOptions.Opened inputs = sources.open()) {
      Importer importer = Importer.of(inputs.parse(edges.getFirst()));
      edges.stream().skip(1).map(inputs::parse).forEach(importer::edges);
      nodes.stream().map(inputs::parse).forEach(importer::nodes);
      features.stream().map(inputs::parse).forEach(importer::features);
      labels.stream().map(inputs::parse).forEach(importer::labels);
      train.stream().map(inputs::parse).forEach(importer::trainIds);
      validation.stream().map(inputs::parse).forEach(importer::validationIds);
      test.stream().map(inputs::parse).forEach(importer::testIds);
      configure(importer);
      print(
          output,
          importer.onNote(output.json() ? output::notice : output.out()::println).writeTo(out));
    } catch (AmbiguousInputException e) {
      throw new Refusal(e.describe(this::commandWith), e);
    }
  }

  /** This command, for a shell, with the flags of one reading. */
  private String commandWith(List<String> flags) {
    List<String> words =
        new ArrayList<>(requireNonNull(spec).commandLine().getParseResult().originalArgs());
    for (int i = 0; i < flags.size(); i++) {
      if (i + 1 < flags.size() && flags.get(i + 1).endsWith("=")) {
        String flag = flags.get(i);
        String type = flags.get(++i);
        for (int at = 1; at < words.size(); at++) {
          String word = words.get(at);
          words.set(
              at,
              words.get(at - 1).equals(flag)
                  ? type + word
                  : word.replaceFirst("^" + flag + "=", "$0" + type));
        }
      } else {
        words.add(flags.get(i));
      }
    }
    return Remedies.command(words);
  }

  private void configure(Importer importer) {
    tables.configure(importer.seed(common.seed()).threads(common.threads()));
    if (shares != null) {
      if (shares.length != 3) {
        throw Checks.refuse("--split has %d shares; give three, as in 0.8,0.1,0.1", shares.length);
      }
      importer.split(shares[0], shares[1], shares[2]);
    }
    if (byTime) {
      importer.splitByTime();
    }
    if (undirected) {
      importer.undirected();
    }
    if (overwrite) {
      importer.overwrite();
    }
    if (memory != null) {
      importer.memory(memory);
    }
  }

  private void print(Output output, ImportReport report) {
    Collection<ImportReport.EdgeCounts> counts = report.edges().values();
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("out", out.toString());
    fields.put("nodes", report.nodeCount());
    fields.put("edges", report.edgeCount());
    fields.put("edges_read", counts.stream().mapToLong(ImportReport.EdgeCounts::read).sum());
    fields.put("duplicates", counts.stream().mapToLong(ImportReport.EdgeCounts::duplicates).sum());
    fields.put("self_loops", counts.stream().mapToLong(ImportReport.EdgeCounts::selfLoops).sum());
    fields.put("held_out", counts.stream().mapToLong(ImportReport.EdgeCounts::heldOut).sum());
    fields.put(
        "reverses_added", counts.stream().mapToLong(ImportReport.EdgeCounts::reversed).sum());
    fields.put("notes", report.notes());
    output.result(
        fields, "Wrote %,d nodes and %,d edges to %s", report.nodeCount(), report.edgeCount(), out);
  }
}
