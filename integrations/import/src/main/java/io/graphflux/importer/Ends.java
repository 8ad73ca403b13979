package io.graphflux.importer;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The columns that make a table's edges, and what their names say. */
record Ends(Column source, Column target, Optional<Column> relation) {
  private static final String FROM =
      "source|src|from|origin|orig|start|sender|payer|caller|citing|follower";
  private static final String TO =
      "target|dst|dest|destination|to|end|receiver|recipient|payee|callee|cited|follow(ee|ed)";
  private static final String PLACE =
      "head|tail|init|term|left|right|first|second|home|away|a|b|ids?|idx|index|node|vertex|parent|child|subject|object|following";
  private static final String PAIR =
      "u/v|i/j|x/y|[hs]/[tdo]|ego/alter|.*/(friend|neighbou?r)|row/col(umn)?";

  /** One who does something, as a buyer or a manager; but not these kinds of node. */
  private static final String AGENT = "(?!.*(user|customer|employer|order|paper)).*(er|or|ee)";

  List<Column> columns() {
    return List.of(source, target);
  }

  private static Stream<String> words(Column column) {
    return Stream.of(column.name().split("\\P{L}+|(?<=\\p{Ll})(?=\\p{Lu})", -1))
        .map(word -> word.toLowerCase(Locale.ROOT));
  }

  /** What a column names, without its place in an edge: "user" for fromUserId. */
  static String kind(Column column) {
    return words(column)
        .map(word -> word.replaceFirst("(?<=.)id$", ""))
        .filter(word -> !word.matches(String.join("|", FROM, TO, PLACE)))
        .collect(Collectors.joining());
  }

  /** Whether two columns are called as to_user and from_user are. */
  static boolean runBackwards(Column first, Column second) {
    return words(first).anyMatch(word -> word.matches(TO))
        && words(second).anyMatch(word -> word.matches(FROM));
  }

  boolean areOneKind() {
    String kinds = kind(source) + "/" + kind(target);
    return haveNames() && (kind(source).equals(kind(target)) || kinds.matches(PAIR));
  }

  boolean haveNames() {
    return columns().stream().allMatch(end -> end.name().matches("(?s).*\\p{L}.*"));
  }

  /** Whether the ends are called after what people do to each other. */
  boolean areRoles() {
    return columns().stream().allMatch(end -> kind(end).matches(AGENT));
  }

  static List<Column> namedAfter(String type, List<Column> columns) {
    List<String> names = List.of(Column.plain(type), Column.plain(type).replaceFirst("s$", ""));
    return columns.stream().filter(each -> !type.isEmpty() && names.contains(kind(each))).toList();
  }

  /** The flags that choose these columns, and then {@code more}. */
  String[] flags(Table table, List<String> more) {
    List<String> flags = new ArrayList<>(List.of("--source-column", table.flag(source)));
    flags.addAll(List.of("--target-column", table.flag(target)));
    relation.ifPresent(column -> flags.addAll(List.of("--relation-column", table.flag(column))));
    return Stream.concat(flags.stream(), more.stream()).toArray(String[]::new);
  }

  @Override
  public String toString() {
    String kind = relation.map(column -> ", with their relation in " + column).orElse("");
    return "the column " + source + " to " + target + kind;
  }
}
