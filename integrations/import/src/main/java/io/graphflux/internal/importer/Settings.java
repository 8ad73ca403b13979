package io.graphflux.internal.importer;

import io.graphflux.importer.ColumnRole;
import io.graphflux.importer.Importer;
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
public final class Settings {
  /** The flags of the training, validation and test nodes. */
  public static final List<String> SETS = List.of("--train-ids", "--validation-ids", "--test-ids");

  public final List<Origin> edges = new ArrayList<>();

  /** The inputs about nodes, by the command's flag for their kind. */
  public final Map<String, List<Origin>> aboutNodes = new LinkedHashMap<>();

  public final Map<ColumnRole, List<String>> columns = new EnumMap<>(ColumnRole.class);

  /** The shares of the training and validation sets. */
  public List<Double> shares = List.of(0.8, 0.1);

  public boolean splitAsked;
  public boolean byTime;
  public long seed;
  public boolean undirected;
  public @Nullable Boolean header;
  public @Nullable String delimiter;
  public @Nullable Boolean trimIds;
  public @Nullable Integer firstId;
  public @Nullable String missingLabel;
  public Importer.@Nullable LabelKind labelKind;
  public Importer.@Nullable Unlisted unlisted;
  public boolean oneIdSpace;
  public @Nullable Boolean decimalComma;
  public @Nullable String timeFormat;
  public Charset encoding = StandardCharsets.UTF_8;
  public long memory = 2L << 30;
  public int threads = Runtime.getRuntime().availableProcessors();
  public boolean overwrite;
  public Consumer<String> listener = _ -> {};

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
