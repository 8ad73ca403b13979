package io.graphflux.spark;

import io.graphflux.fixtures.LocalValkey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Servers of the test's own, and what they count themselves. */
final class Valkeys implements AutoCloseable {
  /** Both directions, with the protocol's framing. */
  record Traffic(long roundTrips, long rows, long bytes) {}

  private final List<LocalValkey> servers = new ArrayList<>();

  Valkeys(Path folder, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      servers.add(new LocalValkey(Files.createDirectories(folder.resolve("valkey" + i))));
    }
  }

  List<String> first(int count) {
    return servers.stream().limit(count).map(LocalValkey::uri).toList();
  }

  Traffic during(Runnable work) {
    servers.forEach(server -> server.ask("CONFIG RESETSTAT"));
    work.run();
    List<String> stats =
        servers.stream().map(server -> server.ask("INFO stats commandstats")).toList();
    return new Traffic(
        sum(stats, "cmdstat_mget:calls="),
        sum(stats, "keyspace_hits:"),
        sum(stats, "total_net_input_bytes:") + sum(stats, "total_net_output_bytes:"));
  }

  /** The keys that do not expire. */
  long lastingKeys() {
    List<String> spaces = servers.stream().map(server -> server.ask("INFO keyspace")).toList();
    return sum(spaces, "db0:keys=") - sum(spaces, ",expires=");
  }

  long memory() {
    return sum(servers.stream().map(server -> server.ask("INFO memory")).toList(), "used_memory:");
  }

  @Override
  public void close() {
    servers.forEach(LocalValkey::close);
  }

  private static long sum(List<String> answers, String field) {
    Pattern number = Pattern.compile(field + "(\\d+)");
    return answers.stream()
        .flatMap(answer -> number.matcher(answer).results().limit(1))
        .mapToLong(match -> Long.parseLong(match.group(1)))
        .sum();
  }
}
