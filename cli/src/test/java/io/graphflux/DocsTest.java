package io.graphflux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual against the code that the build compiles. */
class DocsTest {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  static Stream<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
      return Stream.concat(
          Stream.of("README.md", "CONTRIBUTING.md", "CHANGELOG.md").map(ROOT::resolve),
          docs.filter(page -> page.toString().endsWith(".md")).sorted())
          .map(ROOT::relativize)
          .toList()
          .stream();
    }
  }

  @Test
  void everyJavaSnippetIsPartOfACompiledSource() throws IOException {
    List<String> sources;
    try (Stream<Path> files = Files.walk(ROOT)) {
      sources =
          files
              .filter(
                  file ->
                      file.toString().endsWith(".java")
                          && !ROOT.relativize(file).toString().contains("target"))
              .map(file -> squeezed(read(file)))
              .toList();
    }
    List<String> snippets =
        pages().flatMap(page -> matches("(?s)```java\n(.*?)```", page)).toList();
    assertThat(snippets).isNotEmpty();
    assertThat(
            snippets.stream()
                .filter(
                    snippet ->
                        sources.stream().noneMatch(source -> source.contains(squeezed(snippet)))))
        .isEmpty();
  }

  @ParameterizedTest
  @MethodSource("pages")
  void everyLinkLeadsToAFileAndAHeading(Path page) {
    for (String link : matches("]\\((?!https:)([^)]+)\\)", page).toList()) {
      String[] parts = link.split("#", -1);
      Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
      assertThat(ROOT.resolve(target)).as(link).exists();
      if (parts.length > 1) {
        assertThat(
                matches("(?m)^#+ (.*)", target)
                    .map(
                        title ->
                            title
                                .toLowerCase(Locale.ROOT)
                                .replaceAll("[^\\w -]", "")
                                .replace(' ', '-')))
            .as(link)
            .contains(parts[1]);
      }
    }
  }

  private static Stream<String> matches(String pattern, Path page) {
    return Pattern.compile(pattern)
        .matcher(read(ROOT.resolve(page)))
        .results()
        .map(match -> match.group(1));
  }

  private static String squeezed(String code) {
    return code.replaceAll("\\s+", "");
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
