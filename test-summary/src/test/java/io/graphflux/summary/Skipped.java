package io.graphflux.summary;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** Says, from Surefire's reports, which tests a build skipped and why. */
public final class Skipped {
  private Skipped() {}

  /** Takes the project's folder and the instant at which the build began. */
  public static void main(String[] args)
      throws IOException, ParserConfigurationException, SAXException {
    System.out.print(since(Path.of(args[0]).normalize(), Instant.parse(args[1])));
  }

  static String since(Path root, Instant start)
      throws IOException, ParserConfigurationException, SAXException {
    List<Path> reports;
    try (Stream<Path> files =
        Files.find(
            root,
            5,
            (file, about) ->
                file.getFileName().toString().matches("TEST-.*\\.xml")
                    && !about.lastModifiedTime().toInstant().isBefore(start))) {
      reports = files.toList();
    }
    Map<String, Integer> counts = new TreeMap<>();
    for (Path report : reports) {
      String module = root.relativize(report.getParent().getParent().getParent()).toString();
      NodeList skipped =
          DocumentBuilderFactory.newInstance()
              .newDocumentBuilder()
              .parse(report.toFile())
              .getElementsByTagName("skipped");
      for (int i = 0; i < skipped.getLength(); i++) {
        counts.merge(module + ": " + reason((Element) skipped.item(i)), 1, Integer::sum);
      }
    }
    StringBuilder text = new StringBuilder("\nNot run here:\n");
    counts.forEach((what, count) -> text.append("  %d in %s\n".formatted(count, what)));
    if (reports.stream()
        .noneMatch(report -> report.startsWith(root.resolve("integrations/spark")))) {
      text.append("  all in integrations/spark: it is built with -Pspark\n");
    }
    return text
        + "  the Python tests, the linters, and the checks of the last release and of a fresh install\n"
        + "This installs the servers and tools that they need, and runs them: .ci/run\n\n";
  }

  /** A test that is disabled has a message, and one that gave up has a stack trace. */
  private static String reason(Element skipped) {
    String text = skipped.getAttribute("message");
    return (text.isBlank() ? skipped.getTextContent() : text)
        .strip()
        .lines()
        .findFirst()
        .orElse("no reason is given")
        .replaceFirst("^([\\w.]+Exception: )?(Assumption failed: )?", "");
  }
}
