package io.graphflux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual against the code that the build compiles. */
class DocsTest {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  static Stream<Path> pages() throws IOException {
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(
          Stream.of(ROOT.resolve("README.md")),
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
