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
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the user asked of an import. A null is left to be found out from the input. */
public final class Settings {
  public final List<Origin> edges = new ArrayList<>();
  public final List<Origin> nodes = new ArrayList<>();
  public final List<Origin> features = new ArrayList<>();
  public final List<Origin> labels = new ArrayList<>();

  /** The ids of the training, validation and test nodes. */
  public final List<List<Origin>> sets =
      List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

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

  /** The flags of those inputs about nodes that are given. */
  List<String> nodeFlags() {
    List<List<Origin>> inputs =
        Stream.concat(Stream.of(nodes, features, labels), sets.stream()).toList();
    List<String> flags =
        List.of(
            "--nodes", "--features", "--labels", "--train-ids", "--validation-ids", "--test-ids");
    return flags.stream().filter(flag -> !inputs.get(flags.indexOf(flag)).isEmpty()).toList();
  }

  /** The files and folders that are read. */
  List<Path> paths() {
    return Stream.concat(Stream.of(edges, nodes, features, labels), sets.stream())
        .flatMap(List::stream)
        .flatMap(
            origin ->
                origin.place() instanceof Origin.File file
                    ? Stream.of(file.path())
                    : Stream.empty())
        .toList();
  }
}
