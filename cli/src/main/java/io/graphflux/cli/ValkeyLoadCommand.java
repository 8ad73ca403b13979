package io.graphflux.cli;

import io.graphflux.dataset.Dataset;
import io.graphflux.errors.Checks;
import io.graphflux.files.Io;
import io.graphflux.valkey.ValkeyServer;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "valkey-load",
    description = "Copy a data set's features to a Valkey or Redis server.")
final class ValkeyLoadCommand extends DatasetCommand {
  @Mixin private OpenOptions dataOptions = new OpenOptions();
  @Mixin private ValkeyOptions valkey = new ValkeyOptions();
  @Mixin private CommonOptions common = new CommonOptions();

  @Override
  public void run() {
    ValkeyServer server =
        valkey
            .server()
            .orElseThrow(() -> Checks.refuse("valkey-load: no server is named; add --valkey URI"));
    try (Dataset data = dataOptions.openForOnePass(folder)) {
      if (data.features().keys().isEmpty()) {
        throw Checks.refuse(
            "valkey-load: %s has no features; list some under feature_data", folder);
      }
      String name = valkey.name(data);
      long rows = valkey.load(server, data);
      Map<String, Object> fields = new TreeMap<>(Map.of("name", name, "rows", rows));
      common
          .output()
          .result(fields, "Loaded %,d rows as \"%s\" into %s", rows, Io.excerpt(name), server);
    }
  }
}
