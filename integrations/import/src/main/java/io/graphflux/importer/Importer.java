package io.graphflux.importer;

import io.graphflux.errors.Checks;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.text.Normalizer;
import java.text.Normalizer.Form;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes an import, then runs it on the calling thread. One thread at a time may use it.
 *
 * <p>Columns are found by their usual names, and every such choice is a note in the report. What is
 * wrong is an {@link IllegalArgumentException} that names the file, row and value, and what is
 * ambiguous an {@link AmbiguousInputException}.
 */
public final class Importer {
  private static final String STAGE = "import";
  private static final long LEAST_MEMORY = 256L << 20;

  /** The flags of the training, validation and test nodes. */
  static final List<String> SETS = List.of("--train-ids", "--validation-ids", "--test-ids");

  /** What a column of labels holds. */
  public enum LabelKind {
    CLASSES,
    QUANTITY
  }

  /** What becomes of an edge to an id that the nodes do not list: it is dropped, or adds a node. */
  public enum Unlisted {
    DROP,
    ADD
  }

  // What the user asked for. A null is left to be found out from the input.
  final List<Input> edges = new ArrayList<>();

  /** The inputs about nodes, by the command's flag for their kind. */
  final Map<String, List<Input>> aboutNodes = new LinkedHashMap<>();

  final Map<ColumnRole, List<String>> columns = new EnumMap<>(ColumnRole.class);

  /** The shares of the training and validation sets. */
  List<Double> shares = List.of(0.8, 0.1);

  boolean splitAsked;
  boolean byTime;
  long seed;
  boolean undirected;
  @Nullable Boolean header;
  @Nullable String delimiter;
  @Nullable Boolean trimIds;
  @Nullable Integer firstId;
  @Nullable String missingLabel;
  @Nullable LabelKind labelKind;
  @Nullable Unlisted unlisted;
  boolean oneIdSpace;
  @Nullable Boolean decimalComma;
  @Nullable String timeFormat;
  Charset encoding = StandardCharsets.UTF_8;
  long memory = 2L << 30;
  int threads = Runtime.getRuntime().availableProcessors();
  boolean overwrite;
  Consumer<String> listener = _ -> {};

  private Importer() {}

  /** Starts with edges: a table, a matrix, or a folder that holds a whole data set. */
  public static Importer of(Input edges) {
    return new Importer().edges(edges);
  }

  /** Adds the edges of another type. */
  public Importer edges(Input edges) {
    this.edges.add(edges);
    return this;
  }

  /** Lists all nodes of a type, with any features, labels and sets as further columns. */
  public Importer nodes(Input table) {
    return add("--nodes", table);
  }

  /** Adds node features: a table with ids, or a matrix whose rows follow the nodes. */
  public Importer features(Input rows) {
    return add("--features", rows);
  }

  /** Adds node labels: a table with ids, or an array whose rows follow the nodes. */
  public Importer labels(Input rows) {
    return add("--labels", rows);
  }

  /** Gives the training nodes, as ids or as a mask. */
  public Importer trainIds(Input ids) {
    return add(SETS.get(0), ids);
  }

  /** Gives the validation nodes, as ids or as a mask. */
  public Importer validationIds(Input ids) {
    return add(SETS.get(1), ids);
  }

  /** Gives the test nodes, as ids or as a mask. */
  public Importer testIds(Input ids) {
    return add(SETS.get(2), ids);
  }

  private Importer add(String flag, Input input) {
    aboutNodes.computeIfAbsent(flag, _ -> new ArrayList<>()).add(input);
    return this;
  }

  /**
   * Names the columns that have a role, or numbers them from 1. Each table uses the first of them
   * that it has, or all of them for nodes' labels, features and ignored columns.
   */
  public Importer columns(ColumnRole role, List<String> names) {
    columns.compute(role, (_, _) -> names.isEmpty() ? null : List.copyOf(names));
    return this;
  }

  /** Adds the reverse of each edge that has none; between two node types, as a new edge type. */
  public Importer undirected() {
    undirected = true;
    return this;
  }

  /**
   * Splits the labelled nodes in these shares, in place of any sets in the input. Without labels it
   * splits the edges, for link prediction. Labelled nodes without sets are split 0.8, 0.1, 0.1.
   */
  public Importer split(double train, double validation, double test) {
    boolean whole = Math.abs(train + validation + test - 1) < 1e-6;
    if (!whole || train <= 0 || validation < 0 || test < 0) {
      throw Checks.refuse(
          "import: the split is %s, %s, %s; give shares that add up to 1, such as 0.8, 0.1, 0.1",
          train, validation, test);
    }
    shares = List.of(train, validation);
    splitAsked = true;
    return this;
  }

  /** Splits from the earliest to the latest, and not at random. Equal times share a set. */
  public Importer splitByTime() {
    byTime = true;
    splitAsked = true;
    return this;
  }

  /** The seed of a random split; 0 unless set. */
  public Importer seed(long seed) {
    this.seed = seed;
    return this;
  }

  /** Says whether text tables start with the names of their columns. */
  public Importer header(boolean present) {
    header = present;
    return this;
  }

  /** What is between the cells of text tables, such as {@code ;}. A space is any run of blanks. */
  public Importer delimiter(String delimiter) {
    if (!delimiter.matches("[\\x01-~&&[^\"\r\n]]{1,8}")) {
      throw Checks.refuse(
          "import: the delimiter is '%s'; use ASCII characters such as ';' or '::'", delimiter);
    }
    this.delimiter = delimiter;
    return this;
  }

  /** Says that both ends of edges without types number the same nodes, whatever they are called. */
  public Importer oneIdSpace() {
    oneIdSpace = true;
    return this;
  }

  /**
   * Says whether ids that differ only in blanks around them, or in how accents are stored, are one.
   */
  public Importer trimIds(boolean same) {
    trimIds = same;
    return this;
  }

  /** The id of the node that the first row of an array describes. */
  public Importer firstId(int id) {
    firstId = id;
    return this;
  }

  /** Allows edges to ids that are not listed. An added node has zeros as its features and time. */
  public Importer unlisted(Unlisted remedy) {
    unlisted = remedy;
    return this;
  }

  /** Says what the labels are, where their values do not. */
  public Importer labelKind(LabelKind kind) {
    labelKind = kind;
    return this;
  }

  /** The label that marks a node without one. */
  public Importer missingLabel(String label) {
    missingLabel = label;
    return this;
  }

  /** Says whether text tables write one half as {@code 0,5}. */
  public Importer decimalComma(boolean used) {
    decimalComma = used;
    return this;
  }

  /** The encoding of text tables; UTF-8 unless set. */
  public Importer encoding(Charset encoding) {
    this.encoding = encoding;
    return this;
  }

  /** How dates are written, such as {@code %d/%m/%Y %H:%M}, if not in ISO 8601. */
  public Importer timeFormat(String format) {
    timeFormat = format;
    return this;
  }

  /** The memory for joining and sorting, beyond which they use the disk; 2 GiB unless set. */
  public Importer memory(long bytes) {
    memory = Checks.atLeast(STAGE, "the memory in bytes", bytes, LEAST_MEMORY);
    return this;
  }

  /** The most threads to use; all cores unless set. */
  public Importer threads(int count) {
    threads = Checks.atLeast(STAGE, "the number of threads", count, 1);
    return this;
  }

  /** Allows the folder's data set to be replaced, once the new one is whole. Other files stay. */
  public Importer overwrite() {
    overwrite = true;
    return this;
  }

  /** Passes each of the report's notes on as it is made. */
  public Importer onNote(Consumer<String> listener) {
    this.listener = listener;
    return this;
  }

  /** Runs the import. Scratch files are kept beside {@code folder}, and deleted at the end. */
  public ImportReport writeTo(Path folder) {
    return ImportJob.run(this, folder);
  }

  /** A cell's text, as ids are to be compared. */
  String spell(String cell) {
    return Boolean.TRUE.equals(trimIds) ? Normalizer.normalize(cell.strip(), Form.NFC) : cell;
  }

  Stream<String> chosenNames() {
    return columns.values().stream().flatMap(List::stream);
  }

  /** The files and folders that are read. */
  List<Path> paths() {
    return Stream.concat(edges.stream(), aboutNodes.values().stream().flatMap(List::stream))
        .flatMap(each -> Stream.ofNullable(each.place instanceof Input.File f ? f.path() : null))
        .toList();
  }
}
