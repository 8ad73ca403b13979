package io.graphflux.importer;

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

/** What the user asked of an import. A null is left to be found out from the input. */
final class Settings {
  /** The flags of the training, validation and test nodes. */
  static final List<String> SETS = List.of("--train-ids", "--validation-ids", "--test-ids");

  final List<Origin> edges = new ArrayList<>();

  /** The inputs about nodes, by the command's flag for their kind. */
  final Map<String, List<Origin>> aboutNodes = new LinkedHashMap<>();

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
  Importer.@Nullable LabelKind labelKind;
  Importer.@Nullable Unlisted unlisted;
  boolean oneIdSpace;
  @Nullable Boolean decimalComma;
  @Nullable String timeFormat;
  Charset encoding = StandardCharsets.UTF_8;
  long memory = 2L << 30;
  int threads = Runtime.getRuntime().availableProcessors();
  boolean overwrite;
  Consumer<String> listener = _ -> {};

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
        .flatMap(each -> Stream.ofNullable(each.place() instanceof Origin.File f ? f.path() : null))
        .toList();
  }
}
