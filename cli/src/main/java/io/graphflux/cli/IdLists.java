package io.graphflux.cli;

import io.graphflux.dataset.NodeIds;
import io.graphflux.device.Tensor;
import io.graphflux.errors.Checks;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Nodes and links in flags, by the data set's own ids. A backslash makes the comma or colon after
 * it part of an id. The range of plain node numbers is left to the stages, which check it anyway.
 */
final class IdLists {
  private IdLists() {}

  static Tensor nodes(String text, NodeIds ids) {
    return Tensor.ofLongs(
        ids.isMapped()
            ? split(text, ',').mapToLong(id -> node(id, ids)).toArray()
            : Numbers.parse("--seeds", text));
  }

  static Tensor pairs(String text, NodeIds sources, NodeIds destinations) {
    LongStream.Builder nodes = LongStream.builder();
    for (String pair : split(text, ',').toList()) {
      List<String> ids = split(pair, ':').toList();
      if (ids.size() != 2 || !fits(ids.get(0), sources) || !fits(ids.get(1), destinations)) {
        throw Checks.refuse(
            "--pairs is \"%s\"; give links such as 0:1,5:7, and write a colon in an id as \\:",
            text);
      }
      nodes.add(node(ids.get(0), sources)).add(node(ids.get(1), destinations));
    }
    long[] ends = nodes.build().toArray();
    return Tensor.ofLongs(ends).reshape(ends.length / 2, 2);
  }

  private static Stream<String> split(String text, char separator) {
    return Arrays.stream(text.split("(?<!\\\\)" + separator, -1)).map(String::strip);
  }

  private static boolean fits(String id, NodeIds ids) {
    return ids.isMapped() || id.matches("-?\\d{1,18}");
  }

  private static long node(String id, NodeIds ids) {
    return ids.isMapped() ? ids.nodeOf(id.replaceAll("\\\\([,:])", "$1")) : Long.parseLong(id);
  }
}
